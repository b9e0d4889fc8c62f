#pragma once

#include <shoal/communicator.hpp>

namespace shoal::detail {

/// How the rows of a step are dealt among ranks. By default this rank has them all.
struct RankShare {
  const Communicator* ranks = nullptr;
  int rows = 0;  ///< on all ranks
  /// The numbers in the stream, from 1 and rising, of this rank's rows: on the device and the host.
  const double* numbers = nullptr;
  const double* host_numbers = nullptr;

  [[nodiscard]] bool shared() const { return ranks != nullptr; }
  template <class Integer>
  [[nodiscard]] Integer sum_of(Integer own) const {
    return shared() ? static_cast<Integer>(ranks->sum_of(own)) : own;
  }
};

}  // namespace shoal::detail
