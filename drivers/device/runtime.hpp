#pragma once

#include <string>

#include "support/common_options.hpp"

namespace shoal::cli {

/// It sets a variable, so call it before any thread starts.
void quiet_kokkos();

/// What a run that reads input does with one batch of rows.
struct Step {
  std::int64_t rows = 0;
  int centres = 0;
  int dims = 0;
  int kernels = 1;  ///< about how many it launches
};

/// Kokkos, from start to end. It deals the GPUs of a node among its ranks.
class Runtime {
 public:
  /// With a `step`, it starts only as many threads as that can use.
  explicit Runtime(const CommonOptions& options, std::optional<Step> step = {});
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  [[nodiscard]] std::string backend() const;
  /// On the host.
  [[nodiscard]] int threads() const;
  [[nodiscard]] std::string describe() const;
};

}  // namespace shoal::cli
