#pragma once

#include <shoal/io/table_reader.hpp>
#include <shoal/stream_setup.hpp>

namespace shoal::io {

/// Finds each input in `taken`, the files that the stream has read, or adds it there. Returns each
/// input's position in that list, or -1 for a pipe. A file is recognised by its bytes, even if it
/// was renamed or has grown, and failing that by its path. Ranks with inputs of their own call this
/// together, and no two of them find the same entry.
[[nodiscard]] std::vector<int> enter_files(const std::vector<InputFile>& inputs,
                                           const std::string& folder, std::vector<TakenFile>& taken,
                                           const HostCommunicator& ranks = {});

}  // namespace shoal::io
