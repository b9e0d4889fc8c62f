#pragma once

#include <shoal/stream_state.hpp>

namespace shoal::detail {

/// Decides between which rows the snapshots end. Ticks count from the clock's origin, so a shift
/// of all times moves no cut.
class Ticks {
 public:
  Ticks(const SnapshotOptions& options, double origin, const TickSchedule& schedule)
      : options_(options), origin_(origin), schedule_(schedule) {}

  /// The schedule of a stream that is at `now`, and knows its clock as far as `known`.
  static Ticks start(const SnapshotOptions& options, double origin, double now, double known,
                     std::int64_t rows);

  [[nodiscard]] const TickSchedule& schedule() const { return schedule_; }

  /// Whether a row with this time comes after the next tick.
  [[nodiscard]] bool is_due(double time) const { return time > schedule_.next_tick; }

  /// The cut after `rows` rows, where the clock goes from `last` to a time `next` that is due.
  Cut cut(std::int64_t rows, double last, double next);

  /// A stream that is flushed is slow, and can afford a snapshot about as often as a flush.
  void flushed(double now);

 private:
  [[nodiscard]] double power_up_to(double limit) const;
  [[nodiscard]] double default_interval(double now, std::int64_t rows) const;
  [[nodiscard]] double ticks_before(double time) const;
  void plan(double now);

  SnapshotOptions options_;
  double origin_;
  TickSchedule schedule_;
};

}  // namespace shoal::detail
