#pragma once

#include <shoal/views.hpp>
#include <span>

namespace shoal {

/// The ranks that keep one model. Every global sum and every exchange goes through here, in place
/// on device memory. There is one rank, whose own values are already the global ones.
class Communicator {
 public:
  /// This rank's part of a list to which every rank adds.
  struct Share {
    int first;
    int count;
    int total;
  };

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] Share share(int count) const { return {rank_ * count, count, size_ * count}; }

  /// Element by element over the ranks.
  void sum(const ExecutionSpace& /*exec*/, std::span<std::int64_t> /*values*/) const {}
  template <class T>
  void max(const ExecutionSpace& /*exec*/, std::span<T> /*values*/) const {}

  /// Fills in the other ranks' parts of a list of rows, each `width` numbers long.
  void gather(const ExecutionSpace& /*exec*/, Share /*share*/, double* /*rows*/,
              int /*width*/) const {}

 private:
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace shoal
