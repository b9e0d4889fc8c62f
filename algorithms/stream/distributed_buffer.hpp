#pragma once

#include "row_buffer.hpp"

namespace shoal::detail {

/// Collects the rows of the next step across all ranks. Each row waits on the rank that it was
/// given to, and the buffer tracks its number in the stream.
class DistributedBuffer {
 public:
  DistributedBuffer(const ExecutionSpace& exec, const Communicator& ranks, RowOrder order,
                    int buffer, int capacity, int dims);

  /// Returns the number of waiting rows, summed over all ranks.
  [[nodiscard]] int size() const { return size_; }

  /// Takes this rank's share of the next rows. If `ends_step` is set, it clusters them together
  /// with the waiting rows.
  template <class T>
  void take(OnlinePhase& online, const Input<T>& input, Communicator::Share share, bool ends_step) {
    const bool is_whole_step = ends_step && size_ == 0 && share.total > 0;
    enter(online.counts().rows, share);
    if (interleaves_) interleave(std::span(input.host_times, share.count), share);
    if (is_whole_step && input.points.has_contiguous_rows() && !must_gather(online)) {
      online.step(input, rank_share());
      clear();
    } else {
      own_.add(input);
      if (ends_step) step(online);
    }
  }

  /// Clusters the waiting rows.
  void step(OnlinePhase& online);

  /// Returns the waiting rows of all ranks, in stream order, on rank 0.
  [[nodiscard]] WaitingRows gathered() const;
  /// Distributes rank 0's `rows` among the ranks. The stream has `before` rows ahead of them.
  void load(const WaitingRows& rows, std::int64_t before);

 private:
  /// Tells whether this is the first step of several ranks. Every rank runs the k-means start on
  /// all rows of that step, whose number is O(q) for q micro-clusters.
  [[nodiscard]] bool must_gather(const OnlinePhase& online) const {
    return !ranks_.alone() && online.counts().rows == 0;
  }
  /// Counts the new rows, and numbers this rank's as if the ranks followed one another.
  void enter(std::int64_t clustered, Communicator::Share share);
  /// Renumbers the rows that have just entered, so that their order is by time and not by rank.
  void interleave(std::span<const double> times, Communicator::Share share);
  [[nodiscard]] RankShare rank_share();
  void clear();

  ExecutionSpace exec_;
  Communicator ranks_;
  RowOrder order_;
  bool interleaves_;
  int size_ = 0;
  RowBuffer own_;
  std::vector<double> numbers_;  ///< the stream numbers of this rank's rows, as in RankShare
  Vector<double> device_numbers_;
};

}  // namespace shoal::detail
