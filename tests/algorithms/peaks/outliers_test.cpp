#include "peaks_support.hpp"

namespace shoal::test {
namespace {

TEST(Outliers, AreFewInABellOrInUniformNoise) {
  for (const int dims : {1, 2, 3, 5, 10, 50}) {
    for (const int count : {1000, 30'000}) {
      EXPECT_LE(clustered(gaussian_rows(count, {Row(dims)}, 1, 1)).outlier_share(), 0.02)
          << count << ' ' << dims;
      EXPECT_LE(clustered(uniform_rows(count, dims, 1)).outlier_share(), 0.02)
          << count << ' ' << dims;
    }
  }
}

TEST(Outliers, AreFewAmongManySmallClusters) {
  const Rows rows = gaussian_rows(30'000, uniform_rows(200, 34, 1), 0.02, 2);
  EXPECT_LE(clustered(rows).outlier_share(), 0.02);
}

TEST(Outliers, AreFewInATableThatIsMostlyZeros) {
  Rows rows = uniform_rows(5000, 6, 1);
  for (Row& row : rows) {
    for (double& x : row) x = std::max(-std::log(5 * x + 1e-9), 0.0);
  }
  EXPECT_LE(clustered(rows).outlier_share(), 0.02);
}

TEST(Outliers, OnlyThePapersRuleFlagsTheHaloOfClassesThatOverlap) {
  const Rows rows = gaussian_rows(10'400, uniform_rows(26, 16, 1), 0.4, 2);
  EXPECT_LE(clustered(rows, {.clusters = 26}).outlier_share(), 0.05);
  EXPECT_GE(clustered(rows, {.clusters = 26, .paper_rule = true}).outlier_share(), 0.3);
}

TEST(Outliers, AreTheNoiseBetweenFilledShapes) {
  const Rows square = shifted(uniform_rows(3600, 2, 1), 1, 2.5);
  const Rows shapes = square + shifted(uniform_rows(3600, 2, 2), 6, 2.5);
  Rows noise = shifted(uniform_rows(800, 2, 3), 0, 10);
  const auto near = [](const Row& row, double low) {
    return std::ranges::all_of(row, [&](double x) { return x > low - 0.4 && x < low + 2.9; });
  };
  std::erase_if(noise, [&](const Row& row) { return near(row, 1) || near(row, 6); });
  const Clustered found = clustered(shapes + noise);
  const auto first_noise = found.outliers.begin() + std::ssize(shapes);
  EXPECT_LE(std::count(found.outliers.begin(), first_noise, true), std::ssize(shapes) / 50);
  EXPECT_GE(std::count(first_noise, found.outliers.end(), true), std::ssize(noise) * 9 / 10);
}

}  // namespace
}  // namespace shoal::test
