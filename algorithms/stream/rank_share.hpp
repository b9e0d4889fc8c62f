#pragma once

#include <shoal/communicator.hpp>

namespace shoal::detail {

/// Describes how the rows of a step are divided among ranks. By default this rank has them all.
struct RankShare {
  const Communicator* ranks = nullptr;
  int rows = 0;  ///< summed over all ranks
  /// These hold the positions in the stream of this rank's rows, on the device and on the host.
  /// They count from 1, and rise.
  const double* numbers = nullptr;
  const double* host_numbers = nullptr;

  [[nodiscard]] bool shared() const { return ranks != nullptr; }
  template <class Integer>
  [[nodiscard]] Integer sum_of(Integer own) const {
    return shared() ? static_cast<Integer>(ranks->sum_of(own)) : own;
  }
};

}  // namespace shoal::detail
