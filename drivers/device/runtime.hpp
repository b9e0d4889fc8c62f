#pragma once

#include <string>

#include "support/common_options.hpp"

namespace shoal::cli {

/// Call it first: it may start the program again, with the same arguments.
void set_thread_defaults(char** argv);

/// Kokkos, from start to end.
class Runtime {
 public:
  explicit Runtime(const CommonOptions& options);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  [[nodiscard]] std::string backend() const;
  /// On the host.
  [[nodiscard]] int threads() const;
  [[nodiscard]] std::string describe() const;
};

}  // namespace shoal::cli
