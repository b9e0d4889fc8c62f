#pragma once

#include <memory>
#include <shoal/runtime.hpp>

#include "options/common_options.hpp"

namespace shoal::cli {

/// Keeps Kokkos from printing advice. It sets a variable, so call it before any thread starts.
void quiet_kokkos();

/// Starts Kokkos with the threads and the flags of the command line.
[[nodiscard]] std::unique_ptr<Runtime> start_runtime(const CommonOptions& options,
                                                     std::optional<StepSize> step = {});

}  // namespace shoal::cli
