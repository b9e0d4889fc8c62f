#pragma once

// Steps that may fail on one rank alone. All ranks call these together, and all throw if one does.

#include <functional>
#include <shoal/host_communicator.hpp>
#include <string>

namespace shoal {

/// Runs work that involves no other rank. Ranks that are done leave their cores to the others.
void on_each_rank(const HostCommunicator& ranks, const std::function<void()>& work);

/// Runs the work on rank 0 alone.
void on_first_rank(const HostCommunicator& ranks, const std::function<void()>& work);

/// Tells whether all ranks have these same words.
[[nodiscard]] bool same_on_all_ranks(const HostCommunicator& ranks,
                                     const std::vector<std::string>& words);

}  // namespace shoal
