#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace shoal {

/// Screens the times of a stream's rows, in order, before they reach Stream::update. A stream's
/// clock never runs back, so one time far in the future would expire every micro-cluster and end
/// all windows. The guard is plain data, so a copy goes on as the original would.
struct TimeGuard {
  enum class Verdict : std::uint8_t {
    accepted,
    late,      ///< over max_lateness behind the newest time
    reversed,  ///< late, and part of a run of falling times
    ahead,     ///< far in the future of the rows around it
    set_back,  ///< accepted although it is late, since the rows after it go on from it
    undecided  ///< ask again when more times are known; nothing has changed
  };

  /// Says what may follow the times that are shown.
  struct Outlook {
    bool ended = false;
    /// Whether the row has waited long for those after it, so that a few of them must do.
    bool overdue = false;
    bool may_set_back = false;
  };

  /// A verdict never needs to see more than this many later times.
  static constexpr std::size_t lookahead = 1024;

  /// Judges times[0], using the times that follow it as evidence. Unless the row is overdue, the
  /// final verdict does not depend on how many times are shown at once.
  [[nodiscard]] Verdict judge(std::span<const double> times, Outlook outlook);

  /// Tells whether the times as a whole run from new to old, which a great max_lateness would hide.
  [[nodiscard]] bool runs_backwards() const;

  double max_lateness = 0;
  std::int64_t accepted = 0;
  double first = 0;           ///< the first accepted time
  double newest = 0;          ///< the greatest accepted time
  std::int64_t advances = 0;  ///< how often `newest` rose
  double previous = 0;        ///< the last time that was accepted or late
  std::int64_t falls = 0;     ///< how often `previous` has fallen since it last rose
  double last_leap = 0;       ///< the time with which the clock started, or last leapt far
  double greatest_lag = 0;    ///< of an accepted time behind the newest
  std::int64_t all_falls = 0;
  std::int64_t all_rises = 0;
};

}  // namespace shoal
