#include "guard_replay.hpp"

namespace shoal::io {

void GuardReplay::pass(std::span<const double> times) {
  pending_.insert(pending_.end(), times.begin(), times.end());
  judge_pending(TimeGuard::lookahead, false);
}

TimeGuard GuardReplay::finish(std::span<const double> next, bool ended) {
  if (saved_.accepted == 0) return saved_;
  pending_.insert(pending_.end(), next.begin(), next.end());
  judge_pending(next.size(), ended);
  // If the replay is ahead of the saved guard, an earlier run had other options and skipped a time
  // that was accepted here.
  if (own_.accepted > 0 && own_.newest > saved_.newest) return saved_;

  for (TimeGuard probe = own_; !next.empty(); next = next.subspan(1)) {
    if (probe.judge(next, {ended}) != TimeGuard::Verdict::accepted) continue;
    return probe.newest < saved_.newest ? saved_ : own_;
  }
  return ended ? own_ : saved_;
}

void GuardReplay::judge_pending(std::size_t witnesses, bool ended) {
  std::span<const double> left = pending_;
  for (; left.size() > witnesses; left = left.subspan(1)) (void)own_.judge(left, {ended});
  pending_.erase(pending_.begin(), pending_.end() - std::ssize(left));
}

}  // namespace shoal::io
