#pragma once

#include <shoal/time_guard.hpp>
#include <vector>

namespace shoal::io {

/// Rebuilds one file's TimeGuard from the rows that a resumed run passes over. Files that are
/// merged by time each have a guard, but a checkpoint keeps only the one that has come furthest.
class GuardReplay {
 public:
  explicit GuardReplay(const TimeGuard& saved)
      : saved_(saved), own_{.max_lateness = saved.max_lateness} {}

  /// Takes the next times that an earlier run has judged.
  void pass(std::span<const double> times);

  /// Returns the guard for the times that follow. It is the saved one if the stream has moved on
  /// without this file, whose rows are then late.
  [[nodiscard]] TimeGuard finish(std::span<const double> next, bool ended);

 private:
  /// Judges all pending times but the last `witnesses`.
  void judge_pending(std::size_t witnesses, bool ended);

  TimeGuard saved_;
  TimeGuard own_;
  std::vector<double> pending_;
};

}  // namespace shoal::io
