#pragma once

#include <string>

#include "support/common_options.hpp"

namespace shoal::cli {

/// It sets a variable, so call it before any thread starts.
void quiet_kokkos();

/// Kokkos, from start to end. It deals the GPUs of a node among its ranks.
class Runtime {
 public:
  /// A run that reads input gives `step_work`: rows x centres x coordinates of one search.
  explicit Runtime(const CommonOptions& options, std::optional<double> step_work = {});
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  [[nodiscard]] std::string backend() const;
  /// On the host.
  [[nodiscard]] int threads() const;
  [[nodiscard]] std::string describe() const;
};

}  // namespace shoal::cli
