#pragma once

#include "surroundings.hpp"

namespace shoal::detail {

/// Follows the score that a given share of ordinary rows exceeds. It keeps a histogram of the
/// scores, in which older ones count for less.
class AlarmThreshold {
 public:
  explicit AlarmThreshold(double rate);

  /// Starts from the scores of rows that are drawn from a model's micro-clusters.
  void start_from(const StreamModel& micro, const Surroundings& surroundings);

  [[nodiscard]] bool is_alarm(double score) const;
  /// Counts the score of the stream's next row.
  void observe(double score);

 private:
  [[nodiscard]] static int bin_of(double score);
  void add(int bin, double weight);
  /// Returns how many rows the histogram remembers at most.
  [[nodiscard]] double memory() const;

  double rate_;
  std::vector<double> bins_;
  int limit_;         ///< the highest bin that raises no alarm
  double above_ = 0;  ///< the weight in the higher bins
  double total_ = 0;
  double weight_ = 1;  ///< of the next score, which grows in place of all others fading
  double seen_ = 0;
  double due_ = 0;        ///< the alarms that the rate would have given since the last one
  double allowance_ = 0;  ///< of alarms that may still be counted
};

}  // namespace shoal::detail
