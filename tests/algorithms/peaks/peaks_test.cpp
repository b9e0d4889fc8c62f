#include <algorithm>
#include <fstream>
#include <shoal/density_peaks.hpp>
#include <shoal/errors.hpp>

#include "peaks/decision_graph.hpp"
#include "peaks/workspace.hpp"
#include "peaks_support.hpp"

namespace shoal::test {
namespace {

double reference_cutoff(const Rows& rows, double quantile = 0.02) {
  std::vector<double> squares;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (rows[i] != rows[j]) squares.push_back(squared_distance(rows[i], rows[j]));
    }
  }
  const auto nth =
      squares.begin() + std::max(std::lround(quantile * double(squares.size())), 1L) - 1;
  std::nth_element(squares.begin(), nth, squares.end());
  return std::sqrt(*nth);
}

void expect_halo_flagged(const Rows& rows, const MacroClusters& peaks) {
  std::vector<double> border(peaks.centres.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < rows.size(); ++j) {
      const bool near = std::sqrt(squared_distance(rows[i], rows[j])) < peaks.cutoff * (1 - 1e-12);
      if (!near || peaks.cluster[i] == peaks.cluster[j]) continue;
      double& highest = border[peaks.cluster[i]];
      highest = std::max(highest, (peaks.density[i] + peaks.density[j]) / 2);
    }
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    ASSERT_TRUE(peaks.outlier[i] == 1 || peaks.density[i] >= border[peaks.cluster[i]]);
  }
}

void expect_reference(const Rows& rows, const std::vector<double>& weights, int clusters) {
  const MacroClusters peaks = peaks_of(rows, {.clusters = clusters, .paper_rule = true}, weights);
  ASSERT_NEAR(peaks.cutoff, reference_cutoff(rows), 1e-13);
  std::vector<double> score;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    double density = 0;
    double farthest = 0;
    double nearest = INFINITY;
    int denser = -1;
    for (std::size_t j = 0; j < rows.size(); ++j) {
      const double distance = std::sqrt(squared_distance(rows[i], rows[j]));
      density += weights[j] * std::exp(-std::pow(distance / peaks.cutoff, 2));
      farthest = std::max(farthest, distance);
      if (std::pair(peaks.density[j], i) > std::pair(peaks.density[i], j) && distance < nearest) {
        nearest = distance;
        denser = static_cast<int>(j);
      }
    }
    ASSERT_NEAR(peaks.density[i], density, 1e-12 * density);
    ASSERT_NEAR(peaks.distance[i], denser < 0 ? farthest : nearest, 1e-13);
    if (peaks.centres[peaks.cluster[i]] != static_cast<int>(i)) {
      ASSERT_EQ(peaks.cluster[i], peaks.cluster[denser]);
    }
    score.push_back(density * peaks.distance[i]);
  }
  ASSERT_EQ(std::ssize(peaks.centres), clusters);
  expect_halo_flagged(rows, peaks);
  for (const int centre : peaks.centres) {
    EXPECT_LT(std::ranges::count_if(score, [&](double s) { return s > score[centre]; }), clusters);
  }
  EXPECT_TRUE(std::ranges::is_sorted(peaks.centres, {}, [&](int i) { return -peaks.density[i]; }));
}

TEST(DensityPeaks, MatchesASerialReferenceAtSizesThatFitNoTile) {
  for (const auto& [count, dims] : {std::pair(3, 1), {131, 2}, {1001, 3}, {77, 35}, {45, 600}}) {
    std::vector<double> weights;
    for (int i = 0; i < count; ++i) weights.push_back(3 + i * 37 % 101);
    expect_reference(uniform_rows(count, dims, 1), weights, 3);
  }
}

TEST(DensityPeaks, NeighboursAreTheNearestWithTiesToTheLowestIndex) {
  const ExecutionSpace exec;
  for (const int count : {2, 12, 13, 14, 301}) {
    Rows rows = uniform_rows(count, 3, 1);
    for (Row& row : rows)
      row = {std::floor(row[0] * 6), std::floor(row[1] * 6), std::floor(row[2] * 6)};
    const auto points = to_device(rows);
    const detail::Workspace workspace(exec, as_points(points), {}, {});
    detail::fill_decision_graph(exec, workspace.data());
    const detail::Neighbourhoods near = workspace.data().near;
    for (int i = 0; i < count; ++i) {
      std::vector<int> order(count);
      std::iota(order.begin(), order.end(), 0);
      std::erase(order, i);
      std::ranges::stable_sort(order, {},
                               [&](int j) { return squared_distance(rows[i], rows[j]); });
      order.resize(std::min(count - 1, 12));
      const Vector<int> found(near.index + detail::Neighbourhoods::at(i, 0), order.size());
      ASSERT_EQ(to_vector(exec, found), order);
    }
  }
}

TEST(DensityPeaks, ReproducesThePublishedDecisionGraphOfTheSpirals) {
  const char* const data = std::getenv("SHOAL_DATA");
  const std::string folder = std::string(data == nullptr ? "." : data) + "/shapes/";
  std::ifstream points(folder + "spiral.txt");
  std::ifstream graph(folder + "spiral_decision_graph.txt");
  if (!points || !graph) GTEST_SKIP() << "SHOAL_DATA does not hold the spirals";
  Rows rows(312, Row(2));
  std::vector<int> arms(312);
  for (int i = 0; i < 312; ++i) points >> rows[i][0] >> rows[i][1] >> arms[i];

  const MacroClusters peaks = peaks_of(rows, {.clusters = 3, .cutoff = 1.24197432698});
  for (int i = 0; i < 312; ++i) {
    double density = 0;
    double distance = 0;
    ASSERT_TRUE(graph >> density >> distance);
    // The published density leaves the point itself out, and the densest point's distance differs.
    EXPECT_NEAR(peaks.density[i] - 1, density, 0.00501);
    if (i != peaks.centres[0]) {
      EXPECT_NEAR(peaks.distance[i], distance, 0.00501);
    }
  }
  EXPECT_TRUE(same_partition(peaks_of(rows, {.clusters = 3}).cluster, arms));
  EXPECT_TRUE(same_partition(peaks_of(rows, {.clusters = 3, .paper_rule = true}).cluster, arms));
  EXPECT_TRUE(same_partition(peaks_of(rows).cluster, arms));
}

TEST(DensityPeaks, TheCutoffIsAboveZeroAmongDuplicatesAndTies) {
  const Rows duplicates = Rows(300, {0, 0}) + uniform_rows(100, 2, 1);
  EXPECT_EQ(peaks_of(duplicates).cutoff, reference_cutoff(duplicates));
  Rows grid;
  for (int n = 0; n < 100; ++n) grid.push_back({double(n % 10), std::floor(n / 10.0)});
  EXPECT_EQ(peaks_of(grid).cutoff, 1);
  EXPECT_EQ(peaks_of(grid).centres.size(), 1U);
  // Beyond 1,024 points the pairs are sampled.
  const Rows many = uniform_rows(1500, 2, 1);
  EXPECT_NEAR(peaks_of(many).cutoff, reference_cutoff(many), 0.03 * reference_cutoff(many));
}

TEST(DensityPeaks, TheCutoffIsExactAtAnyQuantile) {
  const Rows rows = Rows(100, {0, 0}) + uniform_rows(400, 2, 1);
  for (const double quantile : {1e-9, 0.001, 0.5, 0.999, 1.0}) {
    EXPECT_NEAR(peaks_of(rows, {.cutoff_quantile = quantile}).cutoff,
                reference_cutoff(rows, quantile), 1e-15);
  }
}

TEST(DensityPeaks, MatchesTheReferenceOnSortedPointsAndOnManySummits) {
  // The points crowd ever closer along a line, so labels must follow one long chain.
  Rows line;
  for (int i = 0; i < 700; ++i) line.push_back({std::sqrt(i / 700.0)});
  expect_reference(line, std::vector(700, 1.0), 1);
  // Each tight group fills its members' lists of neighbours, so its densest point must look further
  // for a denser one.
  const Rows groups = gaussian_rows(1000, uniform_rows(40, 5, 1), 1e-3, 2);
  expect_reference(groups, std::vector(1000, 5.0), 40);
}

TEST(DensityPeaks, TakesAHandfulOfPointsAndEqualPoints) {
  for (int count = 1; count <= 7; ++count) {
    const MacroClusters peaks = peaks_of(uniform_rows(count, 2, 1));
    EXPECT_GT(peaks.cutoff, 0);
    EXPECT_EQ(std::ranges::max(peaks.cluster) + 1, std::ssize(peaks.centres));
  }
  const MacroClusters equal = peaks_of(Rows(50, {3, 3}));
  EXPECT_EQ(equal.centres, std::vector{0});
  EXPECT_EQ(equal.density, std::vector(50, 50.0));
  EXPECT_EQ(std::ranges::count(equal.outlier, 1), 0);
}

TEST(DensityPeaks, ThresholdsPickTheCentresButAlwaysTheDensest) {
  const Rows rows = gaussian_rows(600, {{0, 0}, {5, 0}, {0, 5}}, 0.3, 1);
  EXPECT_EQ(peaks_of(rows, {.min_density = 5, .min_distance = 2}).centres.size(), 3U);
  const MacroClusters none = peaks_of(rows, {.min_density = 1e9, .min_distance = 1e9});
  ASSERT_EQ(none.centres.size(), 1U);
  EXPECT_EQ(none.density[none.centres[0]], std::ranges::max(none.density));
}

TEST(DensityPeaks, FarLonePointsAreOutliersNotClusters) {
  const Rows lone{{1e4, 0}, {-60, 70}, {30, -45}};
  const Rows rows = lone + gaussian_rows(600, {{0, 0}, {5, 0}}, 0.3, 1);
  for (const PeaksOptions& options : {PeaksOptions{}, PeaksOptions{.clusters = 2},
                                      PeaksOptions{.clusters = 2, .paper_rule = true}}) {
    const MacroClusters peaks = peaks_of(rows, options);
    EXPECT_EQ(peaks.centres.size(), 2U);
    EXPECT_NE(peaks.cluster[3], peaks.cluster[4]);
    EXPECT_EQ(std::count(peaks.outlier.begin(), peaks.outlier.begin() + 3, 1), 3);
    EXPECT_LT(std::ranges::count(peaks.outlier, 1), 90);
  }
}

TEST(DensityPeaks, AShiftChangesNothingBeyondRounding) {
  const Rows rows = uniform_rows(400, 3, 1);
  EXPECT_EQ(peaks_of(shifted(rows, 1e8)), peaks_of(rows));
}

TEST(DensityPeaks, CountsRightWhereThePairsPass32Bits) {
  const int count = 46'400;
  Rows rows;
  for (int i = 0; i < count; ++i) rows.push_back({i % 4 == 0 ? 100.0 : 0.0});
  const MacroClusters peaks = peaks_of(rows, {.clusters = 2, .cutoff = 1});
  EXPECT_EQ(peaks.centres, (std::vector{1, 0}));
  EXPECT_EQ(std::ranges::count(peaks.density, count / 4), count / 4);
  EXPECT_EQ(std::ranges::count(peaks.cluster, 0), count / 4 * 3);
}

TEST(DensityPeaks, RefusesBadArguments) {
  const Rows rows{{0}, {1}, {1}};
  EXPECT_THROW(peaks_of(rows, {.clusters = 3}), DataError);
  EXPECT_THROW(peaks_of(rows, {.clusters = 0}), InvalidArgument);
  EXPECT_THROW(peaks_of(rows, {.clusters = 1, .min_density = 1}), InvalidArgument);
  EXPECT_THROW(peaks_of(rows, {.paper_rule = true}), InvalidArgument);
  EXPECT_THROW(peaks_of({{0}, {NAN}}), DataError);
  EXPECT_THROW(peaks_of(rows, {}, {1, 0, 1}), DataError);
  EXPECT_THROW(peaks_of(rows, {}, {1, 1}), InvalidArgument);
}

}  // namespace
}  // namespace shoal::test
