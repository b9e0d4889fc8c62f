#pragma once

#include <shoal/raw_rows.hpp>
#include <shoal/scaler.hpp>
#include <shoal/stream_model.hpp>

namespace shoal::detail {

/// Watches the first unscaled points of a stream for a column that would decide all distances, so
/// that the usual case stops at once. All ranks call it together, each with its own points.
class DominanceWatch {
 public:
  DominanceWatch(const ExecutionSpace& exec, const Scaling& scaling, std::vector<Column> columns,
                 HostCommunicator ranks);

  /// Throws DataError if a column dominates the first rows, and from then on at every call.
  void add(const RawRows& points);

  [[nodiscard]] bool has_checked_first_rows() const { return first_rows_left_ == 0; }

  /// Throws DataError if a column dominates the first rows, however few there are so far.
  void check() const;

 private:
  [[nodiscard]] std::optional<std::string> complaint(const std::string& among) const;

  MomentCounter counter_;
  std::optional<Sphere> sphere_;
  std::vector<Column> columns_;
  HostCommunicator ranks_;
  std::int64_t first_rows_left_;  ///< over all ranks
  std::optional<std::string> refusal_;
};

/// Returns what to tell the user if such a column dominates all rows. The micro-clusters hold their
/// moments, so the later rows of a stream cost nothing to watch.
[[nodiscard]] std::optional<std::string> dominance_in(const StreamModel& micro,
                                                      std::optional<Sphere> sphere,
                                                      const std::vector<Column>& columns);

}  // namespace shoal::detail
