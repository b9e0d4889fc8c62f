#pragma once

// What a stream keeps of its past. A snapshot does not hold the micro-clusters as they were, but
// the rows that came since the snapshot before. A window is then a sum of snapshots. That equals
// the paper's difference of two cumulative ones, without losing digits to the subtraction.

#include <shoal/errors.hpp>
#include <shoal/stream_model.hpp>
#include <string>
#include <utility>

namespace shoal {

/// The place between two rows at which a snapshot ends. Every tick in [last, next) falls here.
struct Cut {
  std::int64_t rows = 0;  ///< rows before it
  double last = 0;        ///< the clock at the row before
  double next = 0;        ///< the clock at the row after
  double tick = 0;        ///< the time of its last tick
  /// Its ticks, counted in intervals from the clock's origin.
  double interval = 0;
  double first_tick = 0;
  double last_tick = 0;

  bool operator==(const Cut&) const = default;
};

/// What became of a micro-cluster that was alive when a snapshot began, and not at its end.
struct Lineage {
  std::int64_t id = 0;
  std::int64_t heir = 0;  ///< what it merged into, or itself
  bool expired = false;   ///< whether the heir then expired

  bool operator==(const Lineage&) const = default;
};

/// The rows between two cuts, by the micro-cluster that held them at the later one.
struct Snapshot {
  std::int64_t first_row = 0;     ///< rows before it
  std::int64_t first_new_id = 0;  ///< clusters from this id on began in it
  Cut end;
  /// counts.rows is the sum of the weights.
  StreamModel clusters;
  std::vector<std::uint8_t> expired;  ///< for each of the clusters
  std::vector<Lineage> lineage;       ///< in order of id
  /// Rows of the lightest expired clusters, which there was no room for.
  std::int64_t missing_points = 0;

  bool operator==(const Snapshot&) const = default;
};

struct WindowOptions {
  /// The window should cover the times in (at - horizon, at]. Without it: all times up to `at`.
  std::optional<double> horizon;
  /// Without it: the newest time.
  std::optional<double> at;
};

/// The rows that arrived while the clock was in (from, to], or in [from, to] if that is the start
/// of a stream with times of its own. It covers the window that was asked for.
struct Window {
  double from = 0;
  double to = 0;
  /// The sum of the weights, and the rows in the window that the weights lack.
  std::int64_t points = 0;
  std::int64_t missing_points = 0;
  StreamModel clusters;
};

/// The snapshots that are kept cannot answer a window in the past within twice its width.
class CoarseWindowError : public DataError {
 public:
  using Span = std::pair<double, double>;

  CoarseWindowError(const std::string& message, std::vector<Span> nearest)
      : DataError(message), nearest_(std::move(nearest)) {}

  /// The narrowest windows around the one asked for, as (from, to), oldest first.
  [[nodiscard]] const std::vector<Span>& nearest() const { return nearest_; }

 private:
  std::vector<Span> nearest_;
};

}  // namespace shoal
