// Tests that a stream shared by all ranks gives the same result as the same rows on one rank.

#include <shoal/errors.hpp>

#include "stream_support.hpp"
#include "world.hpp"

namespace shoal::test {
namespace {

constexpr int dims = 3;

struct Table {
  Rows rows;
  std::vector<int> labels;
  std::vector<double> times;
};

/// Returns drifting blobs, with one NaN and a burst of more new places than there is room to seed.
Table drifting(int count, bool timed) {
  Table table{gaussian_rows(count, uniform_rows(5, dims, 1), 0.02, 2)};
  const Rows burst = shifted(uniform_rows(1500, dims, 3), 7);
  std::ranges::copy(burst, table.rows.begin() + count * 3 / 4);
  for (int i = 0; i < count; ++i) {
    table.rows[i][0] += 3.0 * i / count;
    table.labels.push_back(i % 7 == 0 ? -1 : i % (i < count / 2 ? 3 : 5));
    if (timed) table.times.push_back(1e9 + std::floor(i / 3.0));
  }
  table.rows[count / 2][1] = NAN;
  return table;
}

StreamOptions with_history() {
  StreamOptions options = with_cap(60, 2000);
  options.expire_after = 2500;
  options.snapshots = {.interval = 3100};
  return options;
}

/// Makes one call of update(), with those rows of [first, last) that `is_own` accepts.
template <class IsOwn>
void give(Stream& stream, const Table& table, int first, int last, const IsOwn& is_own) {
  Table own;
  for (int i = first; i < last; ++i) {
    if (!is_own(i)) continue;
    own.rows.push_back(table.rows[i]);
    own.labels.push_back(table.labels[i]);
    if (!table.times.empty()) own.times.push_back(table.times[i]);
  }
  const auto points = own.rows.empty() ? Matrix<double>("none", 0, dims) : to_device(own.rows);
  const auto labels = to_device_vector(own.labels);
  const auto times = to_device_vector(own.times);
  stream.update(points, labels, times);
  Kokkos::fence();
}

void give_all(Stream& stream, const Table& table, int first, int last) {
  give(stream, table, first, last, [](int) { return true; });
}

/// Gives the rows in calls of random length. Each call is divided among the ranks at random, and a
/// rank often gets no rows.
void deal(Stream& stream, const Table& table, int first, int last) {
  std::mt19937 random(first);
  while (first < last) {
    std::vector<int> ends = {first};
    for (int rank = 0; rank < world().size(); ++rank) {
      const auto rows = static_cast<int>(random() % 3 == 0 ? 0 : random() % 2500);
      ends.push_back(std::min(ends.back() + rows, last));
    }
    give_all(stream, table, ends[world().rank()], ends[world().rank() + 1]);
    first = ends.back();
  }
}

Stream alone_with(const Table& table, const StreamOptions& options) {
  Stream stream(ExecutionSpace(), dims, options);
  give_all(stream, table, 0, static_cast<int>(table.rows.size()));
  return stream;
}

TEST(SharedStream, GivesTheModelAndWindowsOfOneRankHoweverRowsAreDealt) {
  for (const bool timed : {false, true}) {
    for (const int count : {6001, 40'000}) {  // within the k-means start, and beyond
      Table table = drifting(count, timed);
      // Some rows arrive late.
      for (std::size_t i = 50; i < table.times.size(); i += 11) table.times[i] -= 9;
      const Stream alone = alone_with(table, with_history());
      Stream shared(ExecutionSpace(), dims, with_history(), {world()});
      deal(shared, table, 0, count);

      const StreamModel model = shared.model();
      EXPECT_EQ(total_weight(model) + model.counts.expired, count - 1);
      EXPECT_EQ(model.counts.rejected, 1);
      EXPECT_TRUE(count < 10'000 || model.counts.expired > 0);
      EXPECT_TRUE(model == alone.model()) << timed << ' ' << count;
      EXPECT_TRUE(shared.window({1500}).clusters == alone.window({1500}).clusters);
    }
  }
}

TEST(SharedStream, WorksWithAllRowsOnTheLastRank) {
  const Table table = drifting(20'000, true);
  Stream shared(ExecutionSpace(), dims, with_history(), {world()});
  give(shared, table, 0, 20'000, [](int) { return world().rank() == world().size() - 1; });
  EXPECT_TRUE(shared.model() == alone_with(table, with_history()).model());
}

TEST(SharedStream, CarriesOnWithAnotherNumberOfRanks) {
  const Table table = drifting(30'000, true);
  Stream first(ExecutionSpace(), dims, with_history());
  give_all(first, table, 0, 4000);
  Stream second(ExecutionSpace(), first.state(), with_history(), {world()});
  deal(second, table, 4000, 21'234);
  const StreamState state = second.state();
  if (world().rank() != 0) return;

  EXPECT_FALSE(state.waiting.labels.empty());
  Stream third(ExecutionSpace(), state, with_history());
  give_all(third, table, 21'234, 30'000);
  EXPECT_TRUE(third.model() == alone_with(table, with_history()).model());
}

TEST(SharedStream, MergedByTimeGivesTheModelOfOneRankAcrossAState) {
  // Each time has three rows, which go to rising ranks. A late row follows the one before it.
  Table table = drifting(40'000, true);
  std::vector<int> owners;
  for (int i = 0; i < 40'000; ++i) {
    const bool is_late = i % 3 == 2 && i % 11 == 0;
    if (is_late) table.times[i] -= 9;
    owners.push_back(is_late ? owners.back() : (i % 3 + i / 3 % 2) * world().size() / 4);
  }
  const auto is_own = [&](int i) { return owners[i] == world().rank(); };
  const StreamRanks ranks{world(), RowOrder::by_time};
  Stream first(ExecutionSpace(), dims, with_history(), ranks);
  give(first, table, 0, 7001, is_own);
  give(first, table, 7001, 30'500, is_own);
  Stream second(ExecutionSpace(), first.state(), with_history(), ranks);
  give(second, table, 30'500, 40'000, is_own);
  EXPECT_TRUE(second.model() == alone_with(table, with_history()).model());
}

TEST(SharedStream, MergesTheRanksByTimeInALargeBuffer) {
  StreamOptions options = with_history();
  options.buffer = static_cast<int>(rows_of_a_rank * world().size() + 1);
  Table table = drifting(40'000, true);
  table.rows[20'000][1] = 0;
  Stream shared(ExecutionSpace(), dims, options, {world(), RowOrder::by_time});
  std::vector<std::int64_t> starts;
  shared.observe([&](const Placements& rows) { starts.push_back(rows.first_row); });
  give(shared, table, 0, 40'000,
       [](int i) { return i * 7 % 10 % world().size() == world().rank(); });
  shared.flush();

  Stream alone(ExecutionSpace(), dims, options);
  std::vector<std::int64_t> expected;
  alone.observe([&](const Placements& rows) { expected.push_back(rows.first_row); });
  give_all(alone, table, 0, 40'000);
  alone.flush();
  EXPECT_EQ(starts, expected);

  const StreamModel model = shared.model();
  EXPECT_EQ(total_weight(model) + model.counts.expired, 40'000);
  EXPECT_NEAR(model.counts.expired, alone.model().counts.expired, 2000);
  EXPECT_EQ(model.clock, alone.model().clock);
  for (const double horizon : {1000, 5000, 12'000}) {
    const Window window = shared.window({horizon});
    EXPECT_EQ(window.points + window.missing_points,
              std::ranges::count_if(table.times, [&](double time) {
                return time > window.from || window.from == table.times.front();
              }));
  }
}

TEST(SharedStream, ShowsEveryRankWhereAllRowsWent) {
  const Table table = drifting(15'000, false);
  const auto placed = [&](const Communicator& ranks, auto feed_all) {
    std::vector<std::int64_t> all;
    Stream stream(ExecutionSpace(), dims, with_history(), {ranks});
    stream.observe([&](const Placements& rows) {
      for (const std::int64_t id : to_vector(ExecutionSpace(), rows.ids)) all.push_back(id);
      for (const int flag : to_vector(ExecutionSpace(), rows.absorbed)) all.push_back(flag);
    });
    feed_all(stream, table, 0, 15'000);
    stream.flush();
    return all;
  };
  const std::vector<std::int64_t> expected = placed({}, give_all);
  EXPECT_EQ(expected.size(), 30'000);
  EXPECT_TRUE(placed(world(), deal) == expected);
}

TEST(SharedStream, SendsNoMoreForALargerBuffer) {
  constexpr int buffer = 90'000;
  const StreamOptions options = with_cap(60, buffer);
  const Table table = drifting(10'000 + buffer, false);
  Stream shared(ExecutionSpace(), dims, options, {world()});
  deal(shared, table, 0, 10'000);
  const std::int64_t before = world().bytes_sent();
  const int share = buffer / world().size();
  give_all(shared, table, 10'000 + world().rank() * share, 10'000 + (world().rank() + 1) * share);
  // The bound allows two rounds of sums with five classes, and the seeds with their padding.
  EXPECT_LT(world().bytes_sent() - before, 8 * options.capacity() * (2 * (2 * dims + 9) + 12));
  EXPECT_EQ(shared.state().model.counts.rows, 10'000 + buffer);
}

TEST(SharedStream, ThrowsOnAllRanksForTheBadRowsOfOne) {
  Table table = drifting(6000, true);
  Stream shared(ExecutionSpace(), dims, with_history(), {world()});
  if (world().rank() == world().size() - 1) table.times[5] = NAN;
  EXPECT_THROW(give_all(shared, table, 0, 10), DataError);
  give_all(shared, table, 10, 20);
  EXPECT_EQ(shared.model().counts.rows, 10 * world().size());
}

}  // namespace
}  // namespace shoal::test
