// Tests the ClusterTree, from which the automatic count, a given count and the resolution all take
// their clusters.

#include <shoal/errors.hpp>

#include "peaks_support.hpp"

namespace shoal::test {
namespace {

const Rows two_pairs = gaussian_rows(8000, {{0, 0}, {4.5, 0}, {40, 0}, {44.5, 0}}, 1, 1);

TEST(ClusterTree, EveryCountCutsTheSameTree) {
  const ClusterTree deepest = clustered(two_pairs, {.clusters = 700}).macro.tree;
  for (const int clusters : {1, 2, 3, 4, 9}) {
    const Clustered found = clustered(two_pairs, {.clusters = clusters});
    const ClusterTree& tree = found.macro.tree;
    EXPECT_EQ(found.count(), clusters);
    EXPECT_EQ(tree.automatic, 4);
    EXPECT_EQ(std::ssize(std::set(tree.clusters.begin(), tree.clusters.end())), clusters);
    EXPECT_TRUE(std::equal(tree.divided.begin(), tree.divided.end(), deepest.divided.begin()));
  }
  EXPECT_EQ(deepest.clusters.size(), 700U);
  EXPECT_EQ(clustered(two_pairs, {.clusters = 4}).macro, clustered(two_pairs).macro);
}

TEST(ClusterTree, EachPointCanBeACluster) {
  EXPECT_EQ(peaks_of(uniform_rows(150, 3, 1), {.clusters = 150}).centres.size(), 150U);
}

TEST(ClusterTree, AHigherResolutionNeverGivesFewerClusters) {
  std::vector<int> counts;
  for (const double resolution : {1e-3, 0.1, 0.7, 1.0, 1.2, 3.0, 20.0}) {
    const Clustered found = clustered(two_pairs, {.resolution = resolution});
    EXPECT_EQ(found.labels, clustered(two_pairs, {.clusters = found.count()}).labels);
    counts.push_back(found.count());
  }
  EXPECT_TRUE(std::ranges::is_sorted(counts));
  EXPECT_EQ(std::vector(counts.begin(), counts.begin() + 5), (std::vector{1, 2, 4, 4, 4}));
  EXPECT_GT(counts[5], 4);
}

TEST(ClusterTree, ToldTheCountItPartsClassesThatOverlapAsWellAsTheirTrueMeansDo) {
  const Rows means{{0, 0, 0}, {2.8, 0, 0}, {0, 2.8, 0}, {2.8, 2.8, 0}};
  const Rows rows = gaussian_rows(1000, means, 1, 1);
  Clustered ideal = clustered(rows, {.clusters = 4});
  const double found = ideal.ari(4);
  for (std::size_t i = 0; i < rows.size(); ++i) ideal.labels[i] = nearest_of(rows[i], means);
  EXPECT_GT(found, ideal.ari(4) - 0.03);
}

TEST(ClusterTree, ToldTheCountItPrefersLargeClustersToASmallFarOne) {
  const Rows rows =
      gaussian_rows(6000, {{0, 0}, {6, 0}}, 1, 1) + gaussian_rows(16, {{60, 0}}, 1, 2);
  EXPECT_EQ(clustered(rows).count(), 3);
  EXPECT_GT(clustered(rows, {.clusters = 2}).ari(2), 0.97);
}

TEST(ClusterTree, ToldFewerThanThereAreItJoinsTheNearest) {
  const Rows rows = gaussian_rows(2000, {{0, 0}, {20, 0}, {1, 0}, {21, 0}}, 0.02, 1);
  EXPECT_EQ(clustered(rows, {.clusters = 2}).ari(2), 1);
}

TEST(ClusterTree, NamesASecondGoodCount) {
  const ClusterTree families = clustered(two_pairs).macro.tree;
  EXPECT_TRUE(families.clear);
  EXPECT_EQ(families.alternative, 2);
  const ClusterTree plain =
      clustered(gaussian_rows(900, {{0, 0}, {9, 0}, {0, 9}}, 1, 1)).macro.tree;
  EXPECT_TRUE(plain.clear);
  EXPECT_FALSE(plain.alternative);
}

TEST(ClusterTree, IsInDoubtSomewhereBetweenOneHumpAndTwo) {
  std::vector<ClusterTree> trees;
  for (int step = 0; step <= 40; ++step) {
    trees.push_back(peaks_of(gaussian_rows(400, {{0, 0}, {2 + 0.1 * step, 0}}, 1, 1)).tree);
  }
  EXPECT_TRUE(trees.front().clear && trees.front().automatic == 1);
  EXPECT_TRUE(trees.back().clear && trees.back().automatic == 2);
  EXPECT_TRUE(std::ranges::any_of(trees, [](const ClusterTree& tree) {
    return !tree.clear && tree.alternative == 3 - tree.automatic;
  }));
}

TEST(ClusterTree, ThePapersRuleHasNone) {
  EXPECT_TRUE(clustered(two_pairs, {.clusters = 4, .paper_rule = true}).macro.tree.empty());
}

TEST(ClusterTree, RefusesVariancesThatDoNotFit) {
  const ExecutionSpace exec;
  MicroClusters micro{.centroids = to_device({{0, 0}, {1, 1}}), .variances = to_device({{1}, {1}})};
  EXPECT_THROW(density_peaks(exec, micro), InvalidArgument);
  micro.variances = to_device({{1, -0.5}, {1, 1}});
  EXPECT_THROW(density_peaks(exec, micro), DataError);
}

}  // namespace
}  // namespace shoal::test
