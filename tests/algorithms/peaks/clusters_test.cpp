// Tests the clusters that the default options find, on generated data whose clusters are beyond
// dispute.

#include "peaks_support.hpp"

namespace shoal::test {
namespace {

Rows rounded(Rows rows, std::size_t columns) {
  for (Row& row : rows) {
    for (std::size_t k = 0; k < columns; ++k) row[k] = std::round(row[k]);
  }
  return rows;
}

/// Returns the corners of a regular simplex, whose edges have the length `apart`.
Rows simplex(int corners, int dims, double apart) {
  Rows means(corners, Row(dims));
  for (int c = 0; c < corners; ++c) means[c][c] = apart / std::numbers::sqrt2;
  return means;
}

void expect_classes(const Rows& rows, int classes, double least_ari = 0.98) {
  const Clustered found = clustered(rows);
  EXPECT_EQ(found.count(), classes) << rows.size() << " x " << rows.front().size();
  EXPECT_GE(found.ari(classes), least_ari) << rows.size() << " x " << rows.front().size();
}

const Rows three_far{{0, 0}, {10, 0}, {0, 10}};

TEST(Clusters, OneBellOrUniformNoiseIsOneClusterInAnyDimension) {
  for (const int dims : {1, 2, 3, 10, 100, 1000}) {
    for (const int count : {8, 300, dims > 100 ? 1500 : 20'000}) {
      EXPECT_EQ(clustered(gaussian_rows(count, {Row(dims)}, 1, 7)).count(), 1)
          << count << ' ' << dims;
      EXPECT_EQ(clustered(uniform_rows(count, dims, 7)).count(), 1) << count << ' ' << dims;
    }
  }
}

TEST(Clusters, ChanceSeldomSplitsASmallSample) {
  int split = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    const int count = 20 + 3 * static_cast<int>(seed);
    const int dims = 1 + static_cast<int>(seed % 4);
    split += peaks_of(gaussian_rows(count, {Row(dims)}, 1, seed)).centres.size() > 1 ? 1 : 0;
    split += peaks_of(uniform_rows(count, dims, seed)).centres.size() > 1 ? 1 : 0;
  }
  EXPECT_LE(split, 6);
}

TEST(Clusters, ASkewedOrHeavyTailedHumpIsOneCluster) {
  Rows skewed = gaussian_rows(20'000, {{0, 0, 0}}, 0.7, 1);
  Rows heavy = gaussian_rows(20'000, {{0, 0}}, 1, 2);
  for (Row& row : skewed)
    std::ranges::transform(row, row.begin(), [](double x) { return std::exp(x); });
  for (Row& row : heavy)
    std::ranges::transform(row, row.begin(), [](double x) { return std::sinh(x); });
  EXPECT_EQ(clustered(skewed).count(), 1);
  EXPECT_EQ(clustered(heavy).count(), 1);
}

TEST(Clusters, AFewPlacesSeenManyTimesAreEachACluster) {
  expect_classes(repeated(three_far, 100), 3, 1);
  expect_classes(repeated({{0, 0}, {5, 5}, {10, 10}}, 100), 3, 1);
  expect_classes(repeated(uniform_rows(12, 2, 1), 50), 12, 1);
}

TEST(Clusters, APileBesideABellIsACluster) {
  const Clustered found = clustered(gaussian_rows(20'000, {{0, 0}}, 1, 1) + Rows(9000, {12, 0}));
  EXPECT_EQ(found.count(), 2);
  EXPECT_FALSE(found.outliers.back());
}

TEST(Clusters, RoundingChangesNothing) {
  for (const int count : {600, 30'000}) {
    for (const std::size_t columns : {1, 2}) {
      expect_classes(rounded(gaussian_rows(count, three_far, 1, 1), columns), 3);
      for (const double sigma : {1.0, 4.0}) {
        EXPECT_EQ(clustered(rounded(gaussian_rows(count, {{0, 0}}, sigma, 2), columns)).count(), 1);
      }
    }
  }
}

TEST(Clusters, AFewValuesOffTheGridDoNotHideTheRounding) {
  for (const std::size_t dims : {1, 2}) {
    Rows rows = rounded(gaussian_rows(5000, {Row(dims)}, 3, 1), dims);
    for (int i = 0; i < 12; ++i) rows[i][0] += 0.07 * (i + 1);
    EXPECT_EQ(clustered(rows).count(), 1);
    // These rows imitate missing values that were filled in with a mean.
    for (int i = 100; i < 150; ++i) rows[i][0] = 0.03;
    EXPECT_EQ(clustered(rows).count(), 1);
  }
}

TEST(Clusters, TheLogarithmsOfCountsAreRoundedToo) {
  Rows rows = rounded(gaussian_rows(5000, {{5, 5}}, 2.2, 1), 2);
  std::erase_if(rows, [](const Row& row) { return std::ranges::min(row) < 0; });
  for (Row& row : rows) row = {std::log1p(row[0]), std::log1p(row[1])};
  EXPECT_EQ(clustered(rows).count(), 1);
}

TEST(Clusters, FindsTinyGroupsThatAreFarApart) {
  expect_classes(gaussian_rows(8, {{0, 0}, {100, 0}}, 1, 1), 2, 1);
  expect_classes(gaussian_rows(40, simplex(10, 20, 1000), 1, 1), 10, 1);
  expect_classes(gaussian_rows(100, simplex(20, 20, 100), 1, 1), 20, 1);
}

TEST(Clusters, FindsTwoMoonsInAFewHundredRows) {
  for (unsigned seed = 0; seed < 5; ++seed) {
    Rows means;
    for (int i = 0; i < 300; ++i) {
      const Row place = on_circle(1, i / 600.0);
      means.push_back(i % 2 == 0 ? place : Row{1 - place[0], 0.5 - place[1]});
    }
    expect_classes(gaussian_rows(300, means, 0.05, seed), 2);
  }
}

TEST(Clusters, CopiesOfRowsChangeNothing) {
  const Rows rows = gaussian_rows(300, three_far, 1, 1);
  const std::vector<int> once = clustered(rows).labels;
  for (const int times : {5, 200}) {
    std::vector<int> labels = clustered(repeated(rows, times)).labels;
    labels.resize(rows.size());
    EXPECT_EQ(labels, once);
    EXPECT_EQ(clustered(repeated(uniform_rows(300, 2, 1), times)).count(), 1);
  }
  std::vector<int> of_points = peaks_of(repeated(rows, 15)).cluster;
  of_points.resize(rows.size());
  EXPECT_EQ(of_points, once);
  expect_classes(repeated(gaussian_rows(3000, three_far, 1, 1), 5), 3);
}

TEST(Clusters, UnevenCopiesAreNoPeaks) {
  Rows rows;
  int i = 0;
  for (const Row& row : gaussian_rows(600, {{0, 0}}, 1, 3)) {
    rows.insert(rows.end(), 1 + i++ * 7 % 23, row);
  }
  EXPECT_EQ(clustered(rows).count(), 1);
}

TEST(Clusters, MoreRowsOfTheSameDistributionChangeNothing) {
  const Rows touching{{0, 0}, {5, 0}, {0, 5}};
  for (const int count : {300, 3000, 100'000}) {
    expect_classes(gaussian_rows(count, touching, 1, 1), 3, 0.92);
  }
  const ExecutionSpace exec;
  for (const Rows& means : {touching, Rows{{0, 0}}}) {
    const StreamModel billion = aged(cluster(gaussian_rows(200'000, means, 1, 1)), 5000);
    EXPECT_EQ(density_peaks(exec, to_device(exec, billion)).centres.size(), means.size());
  }
}

TEST(Clusters, AGeyserHasShortAndLongEruptions) {
  // The columns are the length of an eruption in minutes to three decimals, and the wait in whole
  // minutes, which has 15 times the spread.
  Rows rows = gaussian_rows(272, {{2, 54 / 15.0}, {4.3, 80 / 15.0}}, 0.38, 1);
  for (Row& row : rows) row = {std::round(1000 * row[0]) / 1000, std::round(15 * row[1])};
  expect_classes(rows, 2, 0.8);
}

TEST(Clusters, FindsBinaryPatternsWithFlippedBits) {
  for (const int bits : {24, 64}) {
    const Rows patterns = uniform_rows(5, bits, 1);
    Rows rows = uniform_rows(2000, bits, 2);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (int k = 0; k < bits; ++k) rows[i][k] = (patterns[i % 5][k] < 0.5) != (rows[i][k] < 0.05);
    }
    expect_classes(rows, 5);
  }
}

TEST(Clusters, KeepsCurvesWhole) {
  const auto linked_rings = [](int ring, double u) {
    const Row place = on_circle(1, u);
    return ring == 0 ? Row{place[0], place[1], 0} : Row{place[0] + 1, 0, place[1]};
  };
  const auto spirals = [](int arm, double u) {
    const double turns = std::sqrt(0.25 + 3.75 * u);
    return on_circle(turns, turns + arm / 2.0);
  };
  const auto rings = [](int ring, double u) { return on_circle(1 + ring, u); };
  for (const int count : {2000, 40'000}) {
    expect_classes(curve_rows(count, 2, 0.05, 1, linked_rings), 2);
    expect_classes(curve_rows(count, 2, 0.02, 1, spirals), 2);
    expect_classes(curve_rows(2 * count, 4, 0.05, 1, rings), 4);
  }
}

TEST(Clusters, ADipInAStripDoesNotTakeOnTheEvidenceOfAGapBesideIt) {
  Rows strip;
  for (int i = 0; i < 200; ++i) strip.push_back({0.02 * i + (i >= 50 ? 0.15 : 0), 0});
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Rows rows =
        gaussian_rows(200, strip, 0.04, seed) + gaussian_rows(50, {{2.5, 1}}, 0.07, seed);
    const std::vector<double> evidence = peaks_of(rows).tree.evidence;
    EXPECT_EQ(std::ranges::count_if(evidence, [](double e) { return e > 3; }), 1) << seed;
  }
}

TEST(Clusters, PartsBellsInManyDimensions) {
  for (const int count : {500, 5000}) {
    expect_classes(gaussian_rows(count, simplex(10, 100, 10), 1, 1), 10);
  }
  expect_classes(gaussian_rows(1000, simplex(5, 1000, 20), 1, 1), 5);
}

TEST(Clusters, PartsBellsOnALine) {
  for (const int count : {450, 30'000}) {
    expect_classes(gaussian_rows(count, {{0}, {6}, {12}}, 1, 1), 3);
  }
}

TEST(Clusters, PartsAGridOfBellsThatTouch) {
  Rows grid;
  for (int n = 0; n < 49; ++n) grid.push_back({4.5 * (n % 7), 4.5 * std::floor(n / 7.0)});
  expect_classes(gaussian_rows(49'000, grid, 1, 1), 49, 0.85);
}

TEST(Clusters, FindsManyClustersAndVeryUnequalOnes) {
  expect_classes(gaussian_rows(30'000, uniform_rows(200, 34, 1), 0.02, 2), 200);
  const Rows unequal = gaussian_rows(20'000, {{0, 0}}, 1, 1) + gaussian_rows(200, {{12, 0}}, 1, 2) +
                       gaussian_rows(2000, {{0, 12}}, 1, 3);
  EXPECT_EQ(clustered(unequal).count(), 3);
}

TEST(Clusters, LonePlacesFormNoCluster) {
  const Rows groups = gaussian_rows(6, {{0, 0}, {20, 0}}, 0.1, 1);
  const Clustered found = clustered(groups + Rows{{8, 30}, {-5, -40}});
  EXPECT_EQ(found.count(), 2);
  EXPECT_TRUE(same_partition({0, 1, 0, 1, 0, 1}, {found.labels.begin(), found.labels.begin() + 6}));
  EXPECT_TRUE(found.outliers[6] && found.outliers[7]);
}

TEST(Clusters, TheUnitDoesNotMatter) {
  const Rows rows = gaussian_rows(600, three_far, 1, 1);
  for (const double unit : {1e-60, 1e60}) {
    EXPECT_EQ(peaks_of(shifted(rows, 0, unit)).cluster, peaks_of(rows).cluster);
  }
}

}  // namespace
}  // namespace shoal::test
