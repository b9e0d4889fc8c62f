#pragma once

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
    ahead,     ///< a lone time far in the future
    undecided  ///< ask again when more times are known; nothing has changed
  };

  /// A verdict never needs to see more than this many later times.
  static constexpr std::size_t lookahead = 8;

  /// Judges times[0], using the times that follow it as evidence. `ended` says that no more will
  /// come. The final verdict does not depend on how many times are shown at once.
  [[nodiscard]] Verdict judge(std::span<const double> times, bool ended);

  double max_lateness = 0;

  std::int64_t accepted = 0;
  double first = 0;           ///< the first accepted time
  double newest = 0;          ///< the greatest accepted time
  std::int64_t advances = 0;  ///< how often `newest` rose
  double previous = 0;        ///< the last time that was accepted or late
  std::int64_t falls = 0;     ///< how often `previous` has fallen since it last rose
};

}  // namespace shoal
