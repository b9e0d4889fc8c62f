#include <shoal/assign.hpp>
#include <shoal/region_finder.hpp>

#include "algorithms/clusterer/table.hpp"

namespace shoal::test {

/// k-medoids, as a caller would write it.
struct TotalDistance {
  [[nodiscard]] static std::vector<double> prepare(const FitnessData& data) {
    return {data.max_distance};
  }
  KOKKOS_FUNCTION void statistics(std::int64_t /*object*/, double distance, Terms terms) const {
    terms.add(0, distance);
  }
  [[nodiscard]] KOKKOS_FUNCTION static double reward(Sums sums) { return -sums[0]; }
};

namespace {

const RegionFinderOptions three_medoids{.search = {.regions = 3}};

TEST(RegionFinder, ChoosesTheFitnessAndTheSearchAsTheProgramDoes) {
  const ExecutionSpace exec;
  const RawTable table = RawTable::blobs(2000);
  const RegionResult medoids = RegionFinder(exec, three_medoids).find({table.rows()});
  EXPECT_EQ(medoids.fitness, FitnessKind::medoids);
  EXPECT_EQ(medoids.options.restarts, 1);
  EXPECT_EQ(medoids.options.neighbourhood, 1);
  for (const Region& region : medoids.model.regions) EXPECT_NEAR(region.size, 667, 1);
  EXPECT_EQ(assign(exec, medoids, table.rows()).cluster, medoids.labels());

  const RegionResult pure = RegionFinder(exec).find(
      {.coordinates = table.rows(), .labels = table.labels, .classes = {"a", "b"}});
  EXPECT_EQ(pure.fitness, FitnessKind::purity);
  EXPECT_TRUE(pure.options.evolve);
  EXPECT_TRUE(pure.model.regions.front().stands_out());
  EXPECT_EQ(pure.classes, (std::vector<std::string>{"a", "b", "2"}));
  EXPECT_EQ(pure.run.quality.value().purity, 1);
}

TEST(RegionFinder, SkipsAndCountsRowsWithMissingValues) {
  const ExecutionSpace exec;
  RawTable table = RawTable::blobs(300);
  table.at(0, 2) = NAN;
  table.at(150, 0) = INFINITY;
  const RegionFinder finder(exec, three_medoids);
  const RegionResult result = finder.find({table.rows()});
  const std::vector<int> labels = result.labels();
  EXPECT_EQ(std::ranges::count(labels, -1), 2);
  EXPECT_EQ(labels[150], -1);
  for (int r = 0; r < 3; ++r) EXPECT_EQ(labels[result.input_rows[r] - 1], r);
  EXPECT_EQ(assign(exec, result, table.rows()).cluster, labels);
  EXPECT_EQ(finder.find({table.rows()}).run.warnings,
            std::vector<std::string>{"skipped 2 of 300 rows"});
  EXPECT_TRUE(
      throws<DataError>([&] { (void)finder.find({table.rows()}, TotalDistance{}); }, "row 1 has"));
}

TEST(RegionFinder, TakesAFitnessAndAMetricByType) {
  const ExecutionSpace exec;
  const RawTable table = RawTable::blobs(300);
  RegionFinderOptions options{
      .search = {.regions = 3, .neighbourhood = 1, .local = 0.8, .restarts = 1}};
  const RegionResult by_types =
      RegionFinder(exec, options).find({table.rows()}, Manhattan{}, Medoids{});
  EXPECT_THROW(Assigner(exec, by_types), InvalidArgument);
  options.metric = MetricKind::manhattan;
  const RegionResult by_names = RegionFinder(exec, options).find({table.rows()});
  const RegionResult own = RegionFinder(exec, options).find({table.rows()}, TotalDistance{});
  EXPECT_EQ(by_types.labels(), by_names.labels());
  EXPECT_EQ(own.model.fitness(), by_names.model.fitness());
  EXPECT_EQ(own.fitness, FitnessKind::custom);
  EXPECT_EQ(assign(exec, own, table.rows()).cluster, own.labels());
}

TEST(RegionFinder, TakesAMatrixOfDistances) {
  const std::vector<double> line = {0, 1, 2, 10, 11, 12};
  std::vector<double> distances;
  for (const double a : line) {
    for (const double b : line) distances.push_back(std::abs(a - b));
  }
  const RegionResult result = RegionFinder(ExecutionSpace(), {.search = {.regions = 2}})
                                  .find({.distances = {distances, 6}});
  EXPECT_EQ(result.input_rows, (std::vector<std::int64_t>{2, 5}));
}

TEST(RegionFinder, ResumesASearchThatWasInterrupted) {
  const ExecutionSpace exec;
  const RawTable table = RawTable::blobs(600);
  const RegionFinderOptions options{.search = {.restarts = 2}};
  std::atomic<bool> interrupted = false;
  RegionFinder first(exec, options, {.interrupted = &interrupted});
  first.observe([&](int /*number*/, const CleverRun& run) { interrupted = run.iterations() == 3; });
  const RegionResult part = first.find({table.rows()});
  ASSERT_TRUE(part.model.interrupted);
  RegionFinder second(exec, part.finder_options());
  second.resume(part);
  EXPECT_TRUE(second.find({table.rows()}).model.runs ==
              RegionFinder(exec, options).find({table.rows()}).model.runs);
}

TEST(RegionFinder, RefusesWhatTheProgramRefuses) {
  const ExecutionSpace exec;
  const RawTable table = RawTable::blobs(300, 1000);
  const auto find = [&](const RegionFinderOptions& options, const RegionData& data) {
    return [=] { (void)RegionFinder(exec, options).find(data); };
  };
  EXPECT_TRUE(throws<DataError>(find({}, {table.rows(), {"a", "lon", "lat"}}), "not a place"));
  EXPECT_TRUE(throws<InvalidArgument>(find({.fitness = FitnessKind::variance}, {table.rows()}),
                                      "needs --values"));
  EXPECT_TRUE(throws<InvalidArgument>(find({}, {table.rows(), {"a"}}), "1 name for 3 columns"));
  EXPECT_TRUE(throws<InvalidArgument>(
      find({}, {.coordinates = table.rows(), .values = {std::span(table.times).first(9), 1}}),
      "9 entries"));
  EXPECT_TRUE(throws<InvalidArgument>(find({}, {}), "need coordinates"));
}

}  // namespace
}  // namespace shoal::test
