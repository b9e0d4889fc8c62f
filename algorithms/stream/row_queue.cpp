#include "row_queue.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace shoal::detail {
namespace {

/// Returns how many of this rank's sorted keys are among the `wanted` least of all ranks. Ties go
/// to the lowest rank. It bisects between keys that occur.
std::int64_t count_among_least(const HostCommunicator& ranks, const std::vector<double>& keys,
                               std::int64_t wanted) {
  constexpr double none = INFINITY;
  double low = ranks.min_of(keys.empty() ? none : keys.front());
  double high = ranks.max_of(keys.empty() ? -none : keys.back());
  while (low < high) {
    const double middle = std::min(std::midpoint(low, high), std::nextafter(high, low));
    const auto above = std::ranges::upper_bound(keys, middle);
    if (ranks.sum_of(above - keys.begin()) >= wanted) {
      high = ranks.max_of(above == keys.begin() ? -none : above[-1]);
    } else {
      low = ranks.min_of(above == keys.end() ? none : *above);
    }
  }
  const auto ties = std::ranges::equal_range(keys, low);
  const std::int64_t below = ties.begin() - keys.begin();
  const std::int64_t missing = wanted - ranks.sum_of(below);
  const HostCommunicator::Share tied = ranks.share(std::ssize(ties));
  return below + std::clamp<std::int64_t>(missing - tied.first, 0, tied.count);
}

}  // namespace

bool RowQueue::empty() const { return std::reduce(left_.begin(), left_.end()) == 0; }

RowQueue::Piece RowQueue::next(std::int64_t before, std::int64_t wanted, double tick) {
  const std::vector<ReadyRows> ready =
      times_ ? ranks_->each(ready_by_time(wanted, tick)) : ready_by_number(before, tick);
  const auto [counts, due] =
      order_ == RowOrder::by_time ? by_time(ready, wanted) : by_rank(ready, wanted);
  std::ranges::transform(left_, counts, left_.begin(), std::minus());
  const auto own = counts.begin() + ranks_->rank();
  taken_ += *own;
  return {taken_ - *own,
          {std::reduce(counts.begin(), own), *own, std::reduce(counts.begin(), counts.end())},
          due};
}

std::vector<RowQueue::ReadyRows> RowQueue::ready_by_number(std::int64_t before, double tick) const {
  std::vector<ReadyRows> ready;
  for (const std::int64_t left : left_) {
    const double room = std::max(std::floor(tick) - static_cast<double>(before), 0.0);
    ready.push_back(room < static_cast<double>(left)
                        ? ReadyRows{static_cast<std::int64_t>(room), room + 1.0 * before + 1}
                        : ReadyRows{left, {}});
    before += left;
  }
  return ready;
}

RowQueue::ReadyRows RowQueue::ready_by_time(std::int64_t wanted, double tick) const {
  const auto times = times_->subspan(taken_, std::min(wanted, left_[ranks_->rank()]));
  const auto due = std::isinf(tick)
                       ? times.end()
                       : std::ranges::find_if(times, [&](double time) { return time > tick; });
  return {due - times.begin(), due == times.end() ? std::nullopt : std::optional(*due)};
}

RowQueue::TakenRows RowQueue::by_rank(const std::vector<ReadyRows>& ready, std::int64_t wanted) {
  TakenRows taken{std::vector<std::int64_t>(ready.size()), {}};
  for (std::size_t rank = 0; rank < ready.size() && wanted > 0 && !taken.due; ++rank) {
    taken.counts[rank] = std::min(ready[rank].count, wanted);
    wanted -= taken.counts[rank];
    if (wanted > 0) taken.due = ready[rank].due;
  }
  return taken;
}

RowQueue::TakenRows RowQueue::by_time(const std::vector<ReadyRows>& ready,
                                      std::int64_t wanted) const {
  TakenRows taken;
  for (const ReadyRows& rows : ready) {
    taken.counts.push_back(rows.count);
    if (rows.due) taken.due = std::min(*rows.due, taken.due.value_or(*rows.due));
  }
  const std::int64_t total = std::reduce(taken.counts.begin(), taken.counts.end());
  if (total >= wanted) taken.due.reset();
  if (total > wanted) {
    const auto times = times_->subspan(taken_, taken.counts[ranks_->rank()]);
    taken.counts = ranks_->each(count_among_least(*ranks_, arrival_times(times), wanted));
  }
  return taken;
}

}  // namespace shoal::detail
