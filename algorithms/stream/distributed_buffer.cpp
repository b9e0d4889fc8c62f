#include "distributed_buffer.hpp"

#include <numeric>
#include <shoal/detail/message.hpp>
#include <shoal/detail/reorder.hpp>

namespace shoal::detail {
namespace {

template <class T>
std::vector<T> on_first_rank(const Communicator& ranks, const std::vector<T>& own) {
  std::vector<std::span<const T>> parts(ranks.size());
  parts.front() = own;
  return ranks.exchange(parts);
}

}  // namespace

DistributedBuffer::DistributedBuffer(const ExecutionSpace& exec, const Communicator& ranks,
                                     RowOrder order, int buffer, int capacity, int dims)
    : exec_(exec),
      ranks_(ranks),
      order_(order),
      interleaves_(order == RowOrder::by_time && !ranks.alone() &&
                   buffer <= rows_of_a_rank * ranks.size()),
      own_(exec, capacity, dims),
      device_numbers_(allocate<Vector<double>>(exec, "shoal::stream::row_numbers",
                                               ranks.alone() ? 0 : capacity)) {}

void DistributedBuffer::enter(std::int64_t clustered, Communicator::Share share) {
  if (!ranks_.alone()) {
    numbers_.resize(numbers_.size() + share.count);
    std::iota(numbers_.end() - share.count, numbers_.end(), clustered + size_ + share.first + 1);
  }
  size_ += static_cast<int>(share.total);
}

void DistributedBuffer::interleave(std::span<const double> times, Communicator::Share share) {
  const std::vector<double> own = arrival_times(times);
  const std::vector<double> all = ranks_.joined(own);
  const std::span<double> numbers = std::span(numbers_).last(own.size());
  for (double& number : numbers) number -= static_cast<double>(share.first);
  auto next = all.begin();
  const std::vector<std::int64_t> counts = ranks_.each(share.count);
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    const std::span<const double> others(next, counts[rank]);
    next += counts[rank];
    if (rank == ranks_.rank()) continue;
    const bool wins_ties = rank < ranks_.rank();
    for (std::size_t i = 0, before = 0; i < own.size(); ++i) {
      while (before < others.size() &&
             (wins_ties ? others[before] <= own[i] : others[before] < own[i])) {
        ++before;
      }
      numbers[i] += static_cast<double>(before);
    }
  }
}

RankShare DistributedBuffer::rank_share() {
  if (ranks_.alone()) return {.rows = size_};
  from_vector(exec_, device_numbers_, numbers_);
  return {&ranks_, size_, device_numbers_.data(), numbers_.data()};
}

void DistributedBuffer::clear() {
  size_ = 0;
  own_.clear();
  numbers_.clear();
}

void DistributedBuffer::step(OnlinePhase& online) {
  if (size_ == 0) return;
  if (must_gather(online)) {
    const WaitingRows rows = gathered();
    own_.load({ranks_.list_of(0, rows.values), ranks_.list_of(0, rows.labels),
               ranks_.list_of(0, rows.times), ranks_.list_of(0, rows.weights)});
    online.step(own_.input(), {.rows = size_});
  } else {
    online.step(own_.input(), rank_share());
  }
  clear();
}

WaitingRows DistributedBuffer::gathered() const {
  WaitingRows own = own_.to_host();
  if (ranks_.alone()) return own;
  const bool numbers_are_in_order = order_ == RowOrder::by_rank || interleaves_;
  const std::vector<double> keys =
      on_first_rank(ranks_, numbers_are_in_order ? numbers_ : arrival_times(own.times));
  const std::vector<std::size_t> rows = order_of(keys);
  return {reordered(on_first_rank(ranks_, own.values), rows),
          reordered(on_first_rank(ranks_, own.labels), rows),
          reordered(on_first_rank(ranks_, own.times), rows),
          reordered(on_first_rank(ranks_, own.weights), rows)};
}

void DistributedBuffer::load(const WaitingRows& rows, std::int64_t before) {
  const std::int64_t count = std::ssize(rows.labels);
  own_.load({scatter_rows(ranks_, rows.values, count), scatter_rows(ranks_, rows.labels, count),
             scatter_rows(ranks_, rows.times, count), scatter_rows(ranks_, rows.weights, count)});
  enter(before, ranks_.share(own_.size()));
}

}  // namespace shoal::detail
