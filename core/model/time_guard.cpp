#include <algorithm>
#include <functional>
#include <shoal/time_guard.hpp>

namespace shoal {
namespace {

using Verdict = TimeGuard::Verdict;
using Outlook = TimeGuard::Outlook;
using Times = std::span<const double>;

/// A leap of more than this many mean steps of the clock must be confirmed by the next rows.
constexpr double far_steps = 100;
/// A leap of more than this many times the stream's age is wild.
constexpr std::int64_t far_ages = 10;
/// This many falls in succession show that the times are reversed. Random disorder gives such a run
/// only once in 3e14 rows.
constexpr std::int64_t telling_falls = 16;
/// This many rows that agree are no strays.
constexpr std::size_t few_rows = 8;
constexpr std::size_t least_witnesses = 32;

/// Returns how many later rows settle a doubt. Rows that outnumber all before them are believed.
std::size_t witnesses(const TimeGuard& guard) {
  return std::clamp<std::size_t>(guard.accepted, least_witnesses, TimeGuard::lookahead);
}

Times with_witnesses(const TimeGuard& guard, Times times) {
  return times.first(std::min(times.size(), witnesses(guard) + 1));
}

/// Tells whether no more witnesses are needed, where `enough` of them do for an overdue row.
bool can_decide(const TimeGuard& guard, Times times, Outlook outlook, std::size_t enough) {
  return outlook.ended || times.size() > (outlook.overdue ? enough : witnesses(guard));
}

/// Judges the first time. There is no clock yet, so the rows after a fall give the scale.
Verdict judge_first(const TimeGuard& guard, Times times, Outlook outlook) {
  if (!can_decide(guard, times, outlook, 2)) return Verdict::undecided;
  if (times.size() < 3) return Verdict::accepted;
  const auto is_far_below = [&](double time, double scale) {
    return times[0] - time > std::max(guard.max_lateness, far_steps * scale);
  };
  if (times[2] >= times[1] && is_far_below(times[1], times[2] - times[1])) return Verdict::ahead;
  for (std::size_t wrong = 2; 2 * wrong <= times.size(); ++wrong) {
    const Times rest = times.subspan(wrong);
    const auto [low, high] = std::ranges::minmax(rest);
    if (rest.back() > rest.front() && is_far_below(high, high - low)) return Verdict::ahead;
  }
  return Verdict::accepted;
}

bool is_far_leap(const TimeGuard& guard, double time) {
  const double leap = time - guard.newest;
  const auto steps = static_cast<double>(std::max<std::int64_t>(guard.advances, 1));
  return leap > guard.max_lateness && leap * steps > far_steps * (guard.newest - guard.first);
}

/// Judges a far leap. It is refused if later rows go on from before it.
Verdict judge_leap(const TimeGuard& guard, Times times, Outlook outlook) {
  const double leap = times[0] - guard.newest;
  std::size_t returned = 0;
  for (std::size_t i = 1; i < times.size(); ++i) {
    const bool falls_back = times[0] - times[i] > std::max(guard.max_lateness, leap / 2);
    if (!falls_back || (i > 1 && times[i] < guard.newest - guard.max_lateness)) continue;
    const std::size_t leapt = i - returned++;
    const bool is_last = outlook.ended && i + 1 == times.size() && i < witnesses(guard);
    if (returned >= std::min(leapt, few_rows) || is_last) return Verdict::ahead;
  }
  const bool is_wild = guard.advances >= far_ages && leap > far_ages * (guard.newest - guard.first);
  if (!can_decide(guard, times, outlook, is_wild ? few_rows : 1)) return Verdict::undecided;
  // The last rows have none to confirm them, so a wild leap is refused if they are few.
  const auto accepted = static_cast<std::size_t>(guard.accepted);
  const std::size_t few = std::max(std::min(few_rows, accepted / 10), accepted / 100);
  const bool are_last = outlook.ended && times.size() <= std::min(few, witnesses(guard));
  return is_wild && are_last ? Verdict::ahead : Verdict::accepted;
}

/// Judges a late time, to tell a stray row from an input that is sorted newest first, and from a
/// clock that was wrong for too long to be caught.
Verdict judge_late(const TimeGuard& guard, Times times, Outlook outlook) {
  if (guard.falls >= telling_falls) return Verdict::reversed;
  if (guard.advances == 0) {
    if (times.size() <= few_rows && !outlook.ended) return Verdict::undecided;
    const Times next = times.first(std::min(times.size(), few_rows + 1));
    if (std::ranges::is_sorted(next, std::greater())) return Verdict::reversed;
  }
  const auto is_far_back = [&](double time) {
    return guard.last_leap - time >
           far_ages * (guard.newest - guard.last_leap) + guard.max_lateness;
  };
  if (!outlook.may_set_back || !std::ranges::all_of(times, is_far_back)) return Verdict::late;
  if (!can_decide(guard, times, outlook, few_rows)) return Verdict::undecided;
  return times.size() > few_rows && times.back() > times.front() ? Verdict::set_back
                                                                 : Verdict::late;
}

}  // namespace

Verdict TimeGuard::judge(Times times, Outlook outlook) {
  const double time = times.front();
  const bool leaps = accepted > 0 && is_far_leap(*this, time);
  Verdict verdict = Verdict::accepted;
  if (accepted == 0) {
    verdict = judge_first(*this, with_witnesses(*this, times), outlook);
  } else if (time < newest - max_lateness) {
    verdict = judge_late(*this, with_witnesses(*this, times), outlook);
  } else if (leaps) {
    verdict = judge_leap(*this, with_witnesses(*this, times), outlook);
  }
  if (verdict == Verdict::undecided || verdict == Verdict::ahead || verdict == Verdict::reversed) {
    return verdict;
  }

  if (accepted == 0 || verdict == Verdict::set_back) {
    first = accepted == 0 ? time : std::min(first, time);
    newest = previous = last_leap = time;
  }
  if (time != previous) falls = time < previous ? falls + 1 : 0;
  all_falls += time < previous ? 1 : 0;
  all_rises += time > previous ? 1 : 0;
  previous = time;
  if (verdict == Verdict::late) return verdict;
  if (leaps) last_leap = time;
  ++accepted;
  advances += time > newest ? 1 : 0;
  newest = std::max(newest, time);
  greatest_lag = std::max(greatest_lag, newest - time);
  return verdict;
}

bool TimeGuard::runs_backwards() const {
  return all_falls >= std::max<std::int64_t>(3 * all_rises, few_rows) &&
         greatest_lag > 3 * (newest - first);
}

}  // namespace shoal
