#include "row_queue.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace shoal::detail {
namespace {

/// How many of this rank's sorted keys are among the `wanted` least of all ranks, with ties to the
/// lowest rank. It bisects between keys that occur.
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
  const std::vector<Offer> offers =
      times_ ? ranks_->each(timed_offer(wanted, tick)) : numbered_offers(before, tick);
  const auto [counts, due] =
      order_ == RowOrder::by_time ? by_time(offers, wanted) : by_rank(offers, wanted);
  std::ranges::transform(left_, counts, left_.begin(), std::minus());
  const auto own = counts.begin() + ranks_->rank();
  taken_ += *own;
  return {taken_ - *own,
          {std::reduce(counts.begin(), own), *own, std::reduce(counts.begin(), counts.end())},
          due};
}

std::vector<RowQueue::Offer> RowQueue::numbered_offers(std::int64_t before, double tick) const {
  std::vector<Offer> offers;
  for (const std::int64_t left : left_) {
    const double room = std::max(std::floor(tick) - static_cast<double>(before), 0.0);
    offers.push_back(room < static_cast<double>(left)
                         ? Offer{static_cast<std::int64_t>(room), room + 1.0 * before + 1}
                         : Offer{left, {}});
    before += left;
  }
  return offers;
}

RowQueue::Offer RowQueue::timed_offer(std::int64_t wanted, double tick) const {
  const auto times = times_->subspan(taken_, std::min(wanted, left_[ranks_->rank()]));
  const auto due = std::isinf(tick)
                       ? times.end()
                       : std::ranges::find_if(times, [&](double time) { return time > tick; });
  return {due - times.begin(), due == times.end() ? std::nullopt : std::optional(*due)};
}

RowQueue::Taking RowQueue::by_rank(const std::vector<Offer>& offers, std::int64_t wanted) {
  Taking taking{std::vector<std::int64_t>(offers.size()), {}};
  for (std::size_t rank = 0; rank < offers.size() && wanted > 0 && !taking.due; ++rank) {
    taking.counts[rank] = std::min(offers[rank].count, wanted);
    wanted -= taking.counts[rank];
    if (wanted > 0) taking.due = offers[rank].due;
  }
  return taking;
}

RowQueue::Taking RowQueue::by_time(const std::vector<Offer>& offers, std::int64_t wanted) const {
  Taking taking;
  for (const Offer& offer : offers) {
    taking.counts.push_back(offer.count);
    if (offer.due) taking.due = std::min(*offer.due, taking.due.value_or(*offer.due));
  }
  const std::int64_t offered = std::reduce(taking.counts.begin(), taking.counts.end());
  if (offered >= wanted) taking.due.reset();
  if (offered > wanted) {
    const auto times = times_->subspan(taken_, taking.counts[ranks_->rank()]);
    taking.counts = ranks_->each(count_among_least(*ranks_, arrival_times(times), wanted));
  }
  return taking;
}

}  // namespace shoal::detail
