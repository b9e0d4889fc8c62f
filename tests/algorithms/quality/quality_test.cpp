#include <gtest/gtest.h>

#include <shoal/errors.hpp>
#include <shoal/quality.hpp>
#include <tuple>
#include <vector>

namespace shoal {
namespace {

using Counts = std::vector<std::int64_t>;

TEST(Quality, MatchesAWorkedTable) {
  const Counts counts = {5, 1, 0, 1, 4, 1, 2, 0, 3};
  EXPECT_DOUBLE_EQ(purity(counts, 3), 12.0 / 17);
  // The expected value comes from scikit-learn's adjusted_rand_score.
  EXPECT_NEAR(adjusted_rand_index(counts, 3), 0.242914979757085, 1e-12);
}

TEST(Quality, AgreementScoresOneEvenWhereTheFormulaIsZeroOverZero) {
  EXPECT_EQ(adjusted_rand_index(Counts{0, 4, 9, 0}, 2), 1);
  EXPECT_EQ(adjusted_rand_index(Counts{12}, 1), 1);
  EXPECT_EQ(adjusted_rand_index(Counts{1}, 1), 1);
  EXPECT_EQ(adjusted_rand_index(Counts{1, 0, 0, 1}, 2), 1);
}

TEST(Quality, ChanceScoresZeroOverTrillionsOfRows) {
  const Counts counts(4, 1'000'000'000'000);
  EXPECT_NEAR(adjusted_rand_index(counts, 2), 0, 1e-9);
  EXPECT_EQ(purity(counts, 2), 0.5);
}

TEST(Quality, RefusesARaggedOrEmptyTable) {
  EXPECT_THROW(std::ignore = purity(Counts{1, 2, 3}, 2), InvalidArgument);
  EXPECT_THROW(std::ignore = adjusted_rand_index(Counts{0, 0}, 2), InvalidArgument);
}

}  // namespace
}  // namespace shoal
