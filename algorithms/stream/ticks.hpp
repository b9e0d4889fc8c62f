#pragma once

#include <shoal/stream_state.hpp>

namespace shoal::detail {

/// Decides between which rows the snapshots end. A tick is a time at which a snapshot is due, and a
/// cut is the place between two rows where ticks fall. Ticks count from the clock's origin, so
/// shifting all times moves no cut.
class Ticks {
 public:
  Ticks(const SnapshotOptions& options, double origin, const TickSchedule& schedule)
      : options_(options), origin_(origin), schedule_(schedule) {}

  /// Returns the first schedule of a stream that is at time `now`. The default interval is chosen
  /// from its first `rows` rows, which reach the time `known`.
  static Ticks start(const SnapshotOptions& options, double origin, double now, double known,
                     std::int64_t rows);

  [[nodiscard]] const TickSchedule& schedule() const { return schedule_; }

  /// Tells whether a row with this time comes after the next tick.
  [[nodiscard]] bool is_due(double time) const { return time > schedule_.next_tick; }

  /// Makes the cut after `rows` rows, where the clock goes from `last` to `next`, and plans the
  /// next tick. `next` must be due.
  Cut cut(std::int64_t rows, double last, double next);

  /// Shortens the default interval to about the time between flushes. A stream that is flushed is
  /// slow, so it can afford a snapshot that often.
  void flushed(double now);

 private:
  /// Returns the greatest power of alpha that is at most `limit`, or 0 if that is not positive.
  [[nodiscard]] double power_up_to(double limit) const;
  [[nodiscard]] double default_interval(double now, std::int64_t rows) const;
  [[nodiscard]] double ticks_before(double time) const;
  void plan(double now);

  SnapshotOptions options_;
  double origin_;
  TickSchedule schedule_;
};

}  // namespace shoal::detail
