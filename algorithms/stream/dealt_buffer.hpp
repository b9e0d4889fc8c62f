#pragma once

#include "row_buffer.hpp"

namespace shoal::detail {

/// The rows of the next step on all ranks. Each row waits on the rank that it was given to.
class DealtBuffer {
 public:
  DealtBuffer(const ExecutionSpace& exec, const Communicator& ranks, RowOrder order, int buffer,
              int capacity, int dims);

  /// On all ranks.
  [[nodiscard]] int size() const { return size_; }

  /// Takes this rank's share of the next rows. `ends_step` has them clustered, with those that
  /// wait.
  template <class T>
  void take(OnlinePhase& online, const Input<T>& input, Communicator::Share share, bool ends_step) {
    const bool is_whole_step = ends_step && size_ == 0 && share.total > 0;
    enter(online.counts().rows, share);
    if (interleaves_) interleave(std::span(input.host_times, share.count), share);
    if (is_whole_step && input.points.has_contiguous_rows() && !must_gather(online)) {
      online.step(input, deal());
      clear();
    } else {
      own_.add(input);
      if (ends_step) step(online);
    }
  }

  /// Clusters the rows that wait.
  void step(OnlinePhase& online);

  /// All rows, in order, on rank 0.
  [[nodiscard]] WaitingRows gathered() const;
  /// Deals out those of rank 0, which follow `before` others in the stream.
  void load(const WaitingRows& rows, std::int64_t before);

 private:
  /// Every rank runs the k-means start on all its rows, of which there are O(q).
  [[nodiscard]] bool must_gather(const OnlinePhase& online) const {
    return !ranks_.alone() && online.counts().rows == 0;
  }
  void enter(std::int64_t clustered, Communicator::Share share);
  /// Renumbers the rows that have just entered, from the order of the ranks to that of the times.
  void interleave(std::span<const double> times, Communicator::Share share);
  [[nodiscard]] RankShare deal();
  void clear();

  ExecutionSpace exec_;
  Communicator ranks_;
  RowOrder order_;
  bool interleaves_;
  int size_ = 0;
  RowBuffer own_;
  std::vector<double> numbers_;  ///< as in RankShare
  Vector<double> device_numbers_;
};

}  // namespace shoal::detail
