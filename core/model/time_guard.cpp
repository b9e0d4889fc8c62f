#include <algorithm>
#include <functional>
#include <shoal/time_guard.hpp>

namespace shoal {
namespace {

using Verdict = TimeGuard::Verdict;
using Times = std::span<const double>;

/// A leap of more than this many mean steps of the clock must be confirmed by the next row.
constexpr double far_steps = 100;
/// The last row has no next row to confirm it. It is refused only if the clock has advanced at
/// least this many times, and the leap is more than this many times the stream's age.
constexpr std::int64_t far_ages = 10;
/// This many falls in succession show that the times are reversed. Random disorder gives such a run
/// only once in 3e14 rows.
constexpr std::int64_t telling_falls = 16;

/// Judges the first time. There is no clock yet, so the step between the next two rows gives the
/// scale.
Verdict judge_first(const TimeGuard& guard, Times times, bool ended) {
  if (times.size() < 3) return ended ? Verdict::accepted : Verdict::undecided;
  const double step = times[2] - times[1];
  const bool alone =
      step >= 0 && times[0] - times[1] > std::max(guard.max_lateness, far_steps * step);
  return alone ? Verdict::ahead : Verdict::accepted;
}

/// Judges a time that is not late. A far leap is refused if the next row falls back from it.
Verdict judge_leap(const TimeGuard& guard, Times times, bool ended) {
  const double leap = times[0] - guard.newest;
  const double age = guard.newest - guard.first;
  const auto steps = static_cast<double>(std::max<std::int64_t>(guard.advances, 1));
  if (leap <= guard.max_lateness || leap * steps <= far_steps * age) return Verdict::accepted;
  if (times.size() < 2 && !ended) return Verdict::undecided;
  const bool alone = times.size() < 2
                         ? guard.advances >= far_ages && leap > far_ages * age
                         : times[0] - times[1] > std::max(guard.max_lateness, leap / 2);
  return alone ? Verdict::ahead : Verdict::accepted;
}

/// Judges a late time, to tell a stray row from an input that is sorted newest first.
Verdict judge_late(const TimeGuard& guard, Times times, bool ended) {
  if (guard.falls >= telling_falls) return Verdict::reversed;
  if (guard.advances > 0) return Verdict::late;
  if (times.size() <= TimeGuard::lookahead && !ended) return Verdict::undecided;
  times = times.first(std::min(times.size(), TimeGuard::lookahead + 1));
  return std::ranges::is_sorted(times, std::greater()) ? Verdict::reversed : Verdict::late;
}

}  // namespace

Verdict TimeGuard::judge(Times times, bool ended) {
  const double time = times.front();
  const auto rule = accepted == 0                  ? judge_first
                    : time < newest - max_lateness ? judge_late
                                                   : judge_leap;
  const Verdict verdict = rule(*this, times, ended);
  if (verdict != Verdict::accepted && verdict != Verdict::late) return verdict;
  if (accepted == 0) first = newest = previous = time;
  if (time != previous) falls = time < previous ? falls + 1 : 0;
  previous = time;
  accepted += verdict == Verdict::accepted ? 1 : 0;
  advances += time > newest ? 1 : 0;
  newest = std::max(newest, time);
  return verdict;
}

}  // namespace shoal
