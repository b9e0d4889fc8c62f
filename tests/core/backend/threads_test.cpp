// Tests the library under settings of OpenMP that give a kernel fewer threads than it asks for.

#include <shoal/assign.hpp>
#include <shoal/region_finder.hpp>

#include "algorithms/clusterer/table.hpp"

#if defined(KOKKOS_ENABLE_OPENMP) && !defined(KOKKOS_ENABLE_CUDA)
namespace shoal::test {
namespace {

struct Outcome {
  StreamModel micro;
  std::vector<int> clusters;
  std::vector<int> regions;

  bool operator==(const Outcome&) const = default;
};

Outcome outcome_on(const ExecutionSpace& exec) {
  const RawTable table = RawTable::blobs(15'000);
  StreamClusterer clusterer(exec, table.width, {.normalize = Normalization::zscore});
  clusterer.update(table.rows(), {.labels = table.labels});
  const StreamResult result = clusterer.clusters();
  const RegionFinder finder(exec, {.search = {.max_iterations = 5}});
  return {result.micro, assign(exec, result, table.rows()).cluster,
          finder.find({.coordinates = table.rows(), .labels = table.labels}).labels()};
}

/// Returns an instance with more threads than a dynamic team gets.
ExecutionSpace crowd() { return ExecutionSpace(omp_get_num_procs() + 1); }

TEST(Threads, ADynamicNumberChangesNothing) {
  const int before = omp_get_dynamic();
  omp_set_dynamic(1);
  EXPECT_TRUE(outcome_on(crowd()) == outcome_on(ExecutionSpace(1)));
  EXPECT_TRUE(omp_get_dynamic());
  omp_set_dynamic(before);
}

TEST(Threads, ALimitChangesNothing) {
  const ExecutionSpace exec(3);
  const Outcome usual = outcome_on(ExecutionSpace(1));
  for (const int limit : {1, 2}) {
    bool same = false;
    const auto compare = [&] { same = outcome_on(exec) == usual; };
#pragma omp teams num_teams(1) thread_limit(limit)
    compare();
    EXPECT_TRUE(same) << limit;
  }
}

TEST(Threads, EachThreadOfACallersRegionGetsTheUsualResult) {
  const ExecutionSpace exec(2);
  const Outcome usual = outcome_on(ExecutionSpace(1));
  const int before = omp_get_max_active_levels();
  for (const int levels : {1, 2}) {
    omp_set_max_active_levels(levels);
#pragma omp parallel num_threads(2)
    {
      EXPECT_TRUE(outcome_on(exec) == usual);
#pragma omp barrier
      EXPECT_EQ(omp_get_max_active_levels(), levels);
    }
  }
  omp_set_max_active_levels(before);
}

TEST(Threads, NestedRegionsAreRefused) {
  const ExecutionSpace exec;
#pragma omp parallel num_threads(1)
#pragma omp parallel num_threads(1)
  EXPECT_TRUE(throws<InvalidArgument>([&] { outcome_on(exec); }, "nested"));
}

}  // namespace
}  // namespace shoal::test
#endif
