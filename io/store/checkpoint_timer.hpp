#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <shoal/stopwatch.hpp>

namespace shoal::io {

/// Decides when a run saves its next checkpoint.
class CheckpointTimer {
 public:
  /// `interval` is in seconds, if the user gave one. The store holds `rows` input rows already.
  CheckpointTimer(std::optional<double> interval, std::int64_t rows)
      : interval_(interval), rows_(rows) {}

  /// Returns the number of input rows in the store's checkpoint.
  [[nodiscard]] std::int64_t rows() const { return rows_; }
  /// Returns the time that all checkpoints of this run have taken.
  [[nodiscard]] double seconds() const { return seconds_; }

  [[nodiscard]] bool is_due(std::int64_t rows) const {
    // A kill then costs a tenth of the run, but from a second to a minute. Where saving is slow,
    // checkpoints come less often, so that they take at most 2% of the time.
    const double usual = std::max(std::clamp(age_.seconds() / 10, 1.0, 60.0), 50 * last_cost_);
    return rows > rows_ && since_last_.seconds() >= interval_.value_or(usual);
  }

  /// Notes a checkpoint of that many rows, which took `cost` seconds.
  void saved(std::int64_t rows, double cost) {
    rows_ = rows;
    last_cost_ = cost;
    seconds_ += cost;
    since_last_ = {};
  }

 private:
  std::optional<double> interval_;
  std::int64_t rows_;
  Stopwatch age_;
  Stopwatch since_last_;
  double last_cost_ = 0;
  double seconds_ = 0;
};

}  // namespace shoal::io
