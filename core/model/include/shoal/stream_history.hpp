#pragma once

// This header describes what a stream keeps of its past. A snapshot does not hold the
// micro-clusters as they were, but a summary of the rows that came since the snapshot before. A
// window is then a sum of snapshots. That equals the paper's difference of two cumulative
// snapshots, without losing digits to the subtraction.

#include <shoal/errors.hpp>
#include <shoal/stream_model.hpp>
#include <string>
#include <utility>

namespace shoal {

/// A cut is the place between two rows at which a snapshot ends. Snapshots are due at regular
/// times, called ticks, and every tick in [last, next) falls at this cut.
struct Cut {
  std::int64_t rows = 0;  ///< the number of rows before the cut
  double last = 0;        ///< the clock at the row before
  double next = 0;        ///< the clock at the row after
  double tick = 0;        ///< the time of its last tick
  /// The cut's first and last ticks are counted in units of `interval` from the clock's origin.
  double interval = 0;
  double first_tick = 0;
  double last_tick = 0;

  bool operator==(const Cut&) const = default;
};

/// Records what became of a micro-cluster that was alive when a snapshot began, but not at its end.
struct Lineage {
  std::int64_t id = 0;
  std::int64_t heir = 0;  ///< the id of the cluster that it merged into, or its own
  bool expired = false;   ///< whether the heir then expired

  bool operator==(const Lineage&) const = default;
};

/// Summarises the rows between two cuts, grouped by the micro-cluster that held them at the later
/// cut.
struct Snapshot {
  std::int64_t first_row = 0;     ///< the number of rows before the snapshot
  std::int64_t first_new_id = 0;  ///< clusters from this id on began within the snapshot
  Cut end;
  /// In this model, counts.rows is the sum of the counts, and no weight has faded.
  StreamModel clusters;
  std::vector<std::uint8_t> expired;  ///< for each cluster, whether it has expired
  std::vector<Lineage> lineage;       ///< in order of id
  /// Counts the rows of the lightest expired clusters, which were dropped for lack of room.
  std::int64_t missing_points = 0;

  bool operator==(const Snapshot&) const = default;
};

/// A mark is a place between two recent buffers at which each micro-cluster has noted its number of
/// rows. Marks cost far less than snapshots, and serve short windows that end now.
struct Mark {
  /// A stream keeps this many.
  static constexpr int slots = 24;

  std::int64_t rows = 0;  ///< these three are as in a Cut
  double last = 0;
  double next = 0;
  int slot = 0;  ///< where the micro-clusters keep their numbers

  bool operator==(const Mark&) const = default;
};

struct WindowOptions {
  /// The window should cover the times in (at - horizon, at]. By default it covers all times up to
  /// `at`.
  std::optional<double> horizon;
  /// The window ends at this time, which is the newest time by default.
  std::optional<double> at;
};

/// Summarises the rows that arrived while the clock was in (from, to]. The span includes `from` if
/// that is the start of a stream with times of its own. It covers the window that was asked for,
/// and may be wider.
struct Window {
  double from = 0;
  double to = 0;
  /// `points` is the number of rows in the micro-clusters. `missing_points` counts the rows in the
  /// window that they leave out.
  std::int64_t points = 0;
  std::int64_t missing_points = 0;
  StreamModel clusters;
};

/// Reports that the remaining snapshots are too far apart for a window in the past: the answer
/// would be over twice as wide as the window that was asked for.
class CoarseWindowError : public DataError {
 public:
  using Span = std::pair<double, double>;

  CoarseWindowError(const std::string& message, std::vector<Span> nearest)
      : DataError(message), nearest_(std::move(nearest)) {}

  /// Returns the narrowest available windows around the one asked for, as (from, to), oldest first.
  [[nodiscard]] const std::vector<Span>& nearest() const { return nearest_; }

 private:
  std::vector<Span> nearest_;
};

}  // namespace shoal
