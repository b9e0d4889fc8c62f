#pragma once

#include <shoal/raw_rows.hpp>
#include <shoal/scaler.hpp>
#include <shoal/stream_result.hpp>

namespace shoal::detail {

/// Watches unscaled points for a column that would decide all distances. It sees them as they are
/// clustered, so it needs no pass of its own. It looks after the first rows, so that the usual case
/// stops at once, and again at the end. All ranks call it together, each with its own points.
class DominanceWatch {
 public:
  DominanceWatch(const ExecutionSpace& exec, const Scaling& scaling, std::vector<Column> columns,
                 HostCommunicator ranks);

  /// Throws DataError if a column dominates the first rows, and from then on at every call.
  void add(RawRows points);

  [[nodiscard]] bool has_checked_first_rows() const;

  /// Checks all rows so far. Past the first rows, an input that cannot be read again only gets a
  /// warning, since an error would lose it.
  void check(bool repeatable, const Diagnostics& diagnostics) const;

 private:
  void count(const RawRows& points);
  [[nodiscard]] std::optional<std::string> complaint(const std::string& among) const;

  MomentCounter counter_;
  std::optional<Sphere> sphere_;
  std::vector<Column> columns_;
  HostCommunicator ranks_;
  std::int64_t first_rows_left_;  ///< over all ranks
  std::optional<std::string> refusal_;
};

/// Warns of such a column in a resumed stream, whose earlier rows only the micro-clusters know.
void warn_of_dominance(const StreamResult& result, const Diagnostics& diagnostics);

}  // namespace shoal::detail
