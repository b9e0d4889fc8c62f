#pragma once

#include <shoal/raw_rows.hpp>
#include <shoal/spread.hpp>
#include <shoal/stream.hpp>
#include <shoal/stream_setup.hpp>

namespace shoal::detail {

/// Keeps a scaling fitted to a stream that is read only once. It calls for a *review* just before
/// the k-means start, whenever the rows have doubled, and as soon as a column leaves its range, as
/// one that was quiet at first does. A review judges by the micro-clusters, so it costs the rows
/// nothing. All ranks make its calls together.
class ScaleTracker {
 public:
  ScaleTracker(Normalization method, std::vector<Column> columns, HostCommunicator ranks,
               std::vector<FarValue> far_values);

  /// Looks at a sample of the stream's next rows, which follow `before` others. Returns how many of
  /// them, over all ranks, come before the next review, if that falls among them. `has_clustered`
  /// says that the k-means start is over.
  [[nodiscard]] std::optional<std::int64_t> rows_until_review(const ExecutionSpace& exec,
                                                              const RawRows& rows,
                                                              std::int64_t before,
                                                              const Scaling& scaling,
                                                              bool has_clustered);

  /// Returns the scaling that suits the stream now. It is `scaling` with new ranges, unless that is
  /// far off.
  [[nodiscard]] Scaling review(const Stream& stream, const Scaling& scaling);

  [[nodiscard]] const std::vector<FarValue>& far_values() const { return far_values_; }
  /// Returns the warning for a wild value that a review has met under minmax or zscore, or nothing.
  [[nodiscard]] const std::string& warning() const { return warning_; }

 private:
  /// Returns whether the column of this value has now left its range.
  bool note(const FarValue& value);

  Normalization method_;
  std::vector<Column> columns_;
  HostCommunicator ranks_;
  std::vector<FarValue> far_values_;
  bool is_alarmed_ = false;
  Vector<double> bounds_;
  std::string warning_;
};

}  // namespace shoal::detail
