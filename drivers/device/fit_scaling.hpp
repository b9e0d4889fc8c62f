#pragma once

#include <shoal/scaler.hpp>

#include "device/jobs.hpp"
#include "support/row_store.hpp"

namespace shoal::cli {

/// Gives a new stream's record its scaling: from --ranges, from a first pass over files, or from
/// the first rows of a pipe. Returns the rows that the input has delivered, and will not deliver
/// again. A resumed stream keeps its scaling unless that was provisional, and --ranges must agree
/// with it.
[[nodiscard]] RowStore settle_scaling(const ExecutionSpace& exec, const StreamJob& job,
                                      StreamInput& input, io::Checkpoint& record, Console& console);

/// For a resumed stream, whose earlier rows only the micro-clusters know.
void warn_of_spread(const io::SavedModel& model, Console& console);

/// What to tell the user if one column of unscaled points dominates. `among` names the rows.
[[nodiscard]] std::optional<std::string> spread_complaint(std::span<const Moments> moments,
                                                          std::optional<Sphere> sphere,
                                                          const std::vector<io::Column>& columns,
                                                          const std::string& among);

/// Watches unscaled points for a dominant column as they are clustered, which takes no pass of its
/// own. It looks after the first rows, so that the usual case stops at once, and at the end.
/// All ranks call it together, each with its own points.
class SpreadWatch {
 public:
  SpreadWatch(const ExecutionSpace& exec, const Scaling& scaling, const StreamInput& input);

  /// Throws DataError if a column dominates the first rows.
  void add(Points<double> points);
  /// Whether the first rows have been checked.
  [[nodiscard]] bool has_passed() const;
  /// The same for all rows, but that the result of a pipe, which is gone, is kept with a warning.
  void finish(Console& console) const;

 private:
  [[nodiscard]] std::optional<std::string> complaint(const std::string& among) const;

  MomentCounter counter_;
  std::optional<Sphere> sphere_;
  std::int64_t rows_ = 0;  ///< of all ranks, up to the first check
  const StreamInput* input_;
};

}  // namespace shoal::cli
