#include <bit>
#include <shoal/detail/clever/search.hpp>
#include <shoal/detail/clever/shard.hpp>
#include <shoal/errors.hpp>
#include <shoal/random.hpp>

namespace shoal::detail::climb {
namespace {

/// Stretches that cover all rows once have the ends of one as the starts of another, so a sum of
/// hashes of these cancels, whatever the number of stretches and ranks.
bool cover_all(const std::vector<Stretch>& stretches, std::int64_t objects, std::int64_t rows,
               const HostCommunicator& ranks) {
  const auto hash = [](std::int64_t row) {
    return static_cast<std::int64_t>(Random(0).bits(row) >> 32U);
  };
  bool rising = true;
  std::int64_t end = 0;
  std::int64_t balance = 0;
  for (const Stretch& stretch : stretches) {
    rising = rising && stretch.first >= end && stretch.count >= 0 &&
             stretch.count <= rows - stretch.first;
    if (!rising) break;
    end = stretch.first + stretch.count;
    objects -= stretch.count;
    balance += hash(end) - hash(stretch.first);
  }
  return ranks.min_of(rising && objects == 0) && ranks.sum_of(balance) == hash(rows) - hash(0);
}

}  // namespace

Shard::Shard(const ExecutionSpace& exec, Communicator ranks, std::vector<Stretch> stretches,
             std::int64_t rows)
    : ranks_(std::move(ranks)),
      stretches_(std::move(stretches)),
      rows_(rows),
      shift_(static_cast<int>(std::bit_width(rows / (8 * stretches_.size() + 1)))) {
  std::vector<RowIndex::Entry> entries;
  int objects = 0;
  for (const Stretch& stretch : stretches_) {
    entries.push_back({stretch.first, static_cast<int>(stretch.count), objects});
    objects += entries.back().count;
  }
  entries.push_back({rows, 1, objects});
  std::vector<int> buckets;
  for (int entry = 0; std::ssize(buckets) <= rows >> shift_;) {
    while (entries[entry].first + entries[entry].count <= std::ssize(buckets) << shift_) ++entry;
    buckets.push_back(entry);
  }
  entries_ = upload(exec, "shoal::clever::stretches", entries);
  buckets_ = upload(exec, "shoal::clever::buckets", buckets);
}

Shard Shard::of(const ExecutionSpace& exec, std::int64_t objects, const CleverRanks& ranks) {
  const Communicator shards(shards_of(ranks));
  const Communicator::Share share = shards.share(objects);
  if (!shards.max_of(!ranks.rows.empty()))
    return {exec, shards, {{share.first, objects}}, share.total};
  if (!cover_all(ranks.rows, objects, share.total, shards)) {
    throw InvalidArgument(
        "each rank's stretches must rise and hold its objects, and every row must be in one");
  }
  return {exec, shards, ranks.rows, share.total};
}

void Shard::share(const ExecutionSpace& exec, std::span<double> numbers) const {
  ranks_.sum(exec, {reinterpret_cast<std::int64_t*>(numbers.data()), numbers.size()});
}

}  // namespace shoal::detail::climb
