#pragma once

#include "online_phase.hpp"

namespace shoal::detail {

/// Holds this rank's rows on the device until there are enough for a step.
class RowBuffer {
 public:
  RowBuffer(const ExecutionSpace& exec, int capacity, int dims)
      : exec_(exec), capacity_(capacity), dims_(dims) {}

  [[nodiscard]] int size() const { return size_; }

  [[nodiscard]] Input<double> input() const {
    const bool timed = !host_times_.empty();
    return {as_points(values_).slice(0, size_), labels_.data(), timed ? times_.data() : nullptr,
            timed ? host_times_.data() : nullptr, weights_.data()};
  }

  void clear() {
    size_ = 0;
    host_times_.clear();
  }

  template <class T>
  void add(const Input<T>& input) {
    const auto count = static_cast<int>(input.points.size);
    if (count == 0) return;
    reserve(size_ + count);
    copy_points(exec_, input.points, values_.data() + std::int64_t{size_} * dims_, dims_);
    int* const labels = labels_.data() + size_;
    double* const times = times_.data() + size_;
    double* const weights = weights_.data() + size_;
    Kokkos::parallel_for(
        "shoal::stream::hold_rows", range(exec_, count), KOKKOS_LAMBDA(std::int64_t i) {
          labels[i] = input.labels == nullptr ? -1 : input.labels[i];
          if (input.times != nullptr) times[i] = input.times[i];
          weights[i] = input.weights == nullptr ? 1 : input.weights[i];
        });
    if (input.times != nullptr) {
      host_times_.insert(host_times_.end(), input.host_times, input.host_times + count);
    }
    size_ += count;
  }

  [[nodiscard]] WaitingRows to_host() const {
    return {to_vector(exec_, values_, std::size_t(size_) * dims_), to_vector(exec_, labels_, size_),
            host_times_, to_vector(exec_, weights_, size_)};
  }

  void load(const WaitingRows& rows) {
    clear();
    if (rows.labels.empty()) return;
    reserve(static_cast<int>(rows.labels.size()));
    size_ = static_cast<int>(rows.labels.size());
    host_times_ = rows.times;
    from_vector(exec_, values_, rows.values);
    from_vector(exec_, labels_, rows.labels);
    from_vector(exec_, times_, rows.times);
    from_vector(exec_, weights_,
                rows.weights.empty() ? std::vector<double>(size_, 1) : rows.weights);
  }

 private:
  /// Makes room for this many rows, and keeps those that wait. The memory grows with the rows,
  /// because a stream may be short, and a caller who gives whole buffers never needs it.
  void reserve(int rows) {
    if (rows <= values_.extent_int(0)) return;
    constexpr int least_values = 1 << 20;
    const int room = std::min(capacity_, std::max(2 * rows, least_values / dims_));
    lengthen(exec_, values_, allocate<Matrix<double>>(exec_, "shoal::stream::buffer", room, dims_),
             std::size_t(size_) * dims_);
    if (labels_.size() != 0) return;
    labels_ = allocate<Vector<int>>(exec_, "shoal::stream::buffer_labels", capacity_);
    times_ = allocate<Vector<double>>(exec_, "shoal::stream::buffer_times", capacity_);
    weights_ = allocate<Vector<double>>(exec_, "shoal::stream::buffer_weights", capacity_);
  }

  ExecutionSpace exec_;
  int capacity_;
  int dims_;
  int size_ = 0;
  Matrix<double> values_;
  Vector<int> labels_;
  Vector<double> times_;
  Vector<double> weights_;
  std::vector<double> host_times_;
};

}  // namespace shoal::detail
