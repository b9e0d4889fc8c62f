// The two clusterers on all ranks, against the same rows on one.

#include <shoal/region_finder.hpp>

#include "table.hpp"
#include "world.hpp"

namespace shoal::test {
namespace {

/// Returns where the part of a rank begins, among the rows from `first` to `end`.
int start_of(int rank, int first, int end) { return first + (end - first) * rank / world().size(); }

void give_part(const RawTable& table, StreamClusterer& clusterer, int first, int end) {
  table.give(clusterer, start_of(world().rank(), first, end),
             start_of(world().rank() + 1, first, end));
}

TEST(SharedClusterer, GivesEveryRankTheResultOfOne) {
  RawTable table = RawTable::blobs(70'000, 1000);
  table.at(700, 1) = NAN;
  table.times[999] = 1e12;
  const StreamClustererOptions options{
      .normalize = Normalization::zscore, .micro_clusters = 60, .buffer = 3000};
  StreamClusterer alone(ExecutionSpace(), 3, options);
  table.give(alone, 0, table.size());
  StreamClusterer shared(ExecutionSpace(), 3, options, {world()});
  int first = 0;
  for (const int end : {1, 2, 1000, 67'000, 70'000}) {
    give_part(table, shared, std::exchange(first, end), end);
    EXPECT_EQ(world().value_of(0, shared.state().rows()), end);
  }
  expect_same(shared.clusters(), alone.clusters());
  EXPECT_EQ(shared.clusters().run.warnings, alone.clusters().run.warnings);
}

TEST(SharedClusterer, ABadRowOnOneRankThrowsOnAll) {
  RawTable table = RawTable::blobs(900);
  table.at(800, 0) = 95;
  StreamClusterer shared(ExecutionSpace(), {"lat", "lon", "depth"}, {}, {world()});
  EXPECT_TRUE(throws<DataError>([&] { give_part(table, shared, 0, 900); }, "row 801: latitude 95"));
  EXPECT_EQ(shared.state().input.rows, 800);
}

TEST(SharedFinder, GivesEveryRankTheRegionsOfOne) {
  RawTable table = RawTable::blobs(900);
  table.at(500, 1) = NAN;
  const RegionFinderOptions options{.normalize = Normalization::zscore,
                                    .search = {.max_iterations = 8, .restarts = 2}};
  const RegionResult alone = RegionFinder(ExecutionSpace(), options)
                                 .find({.coordinates = table.rows(), .labels = table.labels});
  const int first = start_of(world().rank(), 0, 900);
  const int count = start_of(world().rank() + 1, 0, 900) - first;
  const RegionResult shared = RegionFinder(ExecutionSpace(), options, {world()})
                                  .find({.coordinates = table.rows().slice(first, count),
                                         .labels = std::span(table.labels).subspan(first, count)});
  EXPECT_TRUE(shared.model.regions == alone.model.regions);
  EXPECT_EQ(shared.input_rows, alone.input_rows);
  EXPECT_TRUE(std::ranges::equal(shared.labels(),
                                 std::span<const int>(alone.labels()).subspan(first, count)));
}

}  // namespace
}  // namespace shoal::test
