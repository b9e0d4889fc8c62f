#include "ticks.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace shoal::detail {

Ticks Ticks::start(const SnapshotOptions& options, double origin, double now, double known,
                   std::int64_t rows) {
  Ticks ticks(options, origin, {.last_flush = now});
  ticks.schedule_.interval = options.interval.value_or(ticks.default_interval(known, rows));
  ticks.plan(now);
  return ticks;
}

Cut Ticks::cut(std::int64_t rows, double last, double next) {
  const double wanted = default_interval(next, rows);
  if (schedule_.interval == 0) schedule_.interval = wanted;
  const double interval = schedule_.interval;
  const double last_tick = ticks_before(next);
  const double first_tick = std::min(std::max(ticks_before(last) + 1, 1.0), last_tick);
  const double tick = std::clamp(origin_ + last_tick * interval, last, next);

  // The interval grows by one factor of alpha at a time, so that the ticks of every higher order
  // are still met.
  if (!options_.interval && wanted > interval) schedule_.interval = interval * options_.alpha;
  plan(next);
  return {rows, last, next, tick, interval, first_tick, last_tick};
}

void Ticks::flushed(double now) {
  const double span = now - std::exchange(schedule_.last_flush, now);
  if (options_.interval || span <= 0 || span >= schedule_.interval) return;
  schedule_.interval = power_up_to(span);
  plan(now);
}

double Ticks::power_up_to(double limit) const {
  if (limit <= 0) return 0;
  const double alpha = options_.alpha;
  const double power = std::pow(alpha, std::floor(std::log2(limit) / std::log2(alpha)));
  return power > limit ? power / alpha : power;
}

/// A snapshot costs about as much as clustering a thousand rows, so ticks thin out as the stream
/// ages, until about two million rows lie between them.
double Ticks::default_interval(double now, std::int64_t rows) const {
  constexpr double share_of_age = 1.0 / 32;
  constexpr double most_rows_between = 0x1p21;
  const double share = std::min(share_of_age, most_rows_between / static_cast<double>(rows));
  return power_up_to((now - origin_) * share);
}

/// Returns how many ticks after the origin are earlier than `time`.
double Ticks::ticks_before(double time) const {
  const double interval = schedule_.interval;
  const double ticks = std::ceil((time - origin_) / interval);
  // The division may round either way, so the count is checked against the sum that plan() uses.
  if (origin_ + ticks * interval < time) return ticks;
  return origin_ + (ticks - 1) * interval < time ? ticks - 1 : ticks - 2;
}

void Ticks::plan(double now) {
  const double interval = schedule_.interval;
  const double tick =
      interval == 0 ? now : origin_ + std::max(ticks_before(now) + 1, 1.0) * interval;
  schedule_.next_tick = std::isfinite(tick) ? std::max(tick, now) : now;
}

}  // namespace shoal::detail
