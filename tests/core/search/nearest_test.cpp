#include <shoal/errors.hpp>
#include <shoal/nearest.hpp>

#include "support.hpp"

namespace shoal::test {
namespace {

template <class T = double, class Layout = Kokkos::LayoutRight>
std::pair<std::vector<int>, std::vector<double>> search(const Rows& rows, const Rows& centres) {
  const ExecutionSpace exec;
  const Vector<int> index("index", rows.size());
  const Vector<double> squared("squared", rows.size());
  const auto points = to_device<T, Layout>(rows);
  NearestCentres nearest(exec, to_device<T>(centres));
  nearest.find(points, index, squared);
  return {to_vector(exec, index), to_vector(exec, squared)};
}

template <class T = double, class Layout = Kokkos::LayoutRight>
void expect_brute_force(const Rows& rows, const Rows& centres) {
  const auto [index, squared] = search<T, Layout>(rows, centres);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    ASSERT_EQ(index[i], nearest_of(rows[i], centres)) << "row " << i;
    ASSERT_NEAR(squared[i], squared_distance(rows[i], centres[index[i]]), 1e-12 * squared[i]);
  }
}

TEST(NearestCentres, MatchesBruteForceAtSizesThatFitNoTile) {
  for (const auto& [count, centres, dims] : std::vector<std::array<int, 3>>{{1, 1, 1},
                                                                            {101, 3, 1},
                                                                            {1003, 257, 2},
                                                                            {333, 1001, 34},
                                                                            {8205, 97, 17},
                                                                            {51, 133, 301},
                                                                            {19, 50, 1111}}) {
    const Rows rows = uniform_rows(count, dims, 1);
    expect_brute_force<double>(rows, uniform_rows(centres, dims, 2));
    expect_brute_force<float>(rows, uniform_rows(centres, dims, 3));
    expect_brute_force<float, Kokkos::LayoutLeft>(rows, uniform_rows(centres, dims, 4));
  }
}

TEST(NearestCentres, IsExactWhereAFloatIsNot) {
  for (const int dims : {2, 34, 200}) {
    // The groups are tight and far apart. At the largest sigma, float dot products can tell the
    // centres apart, and at the smallest not even float differences can.
    for (const double sigma : {1e-2, 1e-3, 1e-5, 1e-7, 1e-11}) {
      const Rows means = uniform_rows(3, dims, 1);
      expect_brute_force(gaussian_rows(101, means, sigma, 2), gaussian_rows(401, means, sigma, 3));
    }
    for (const auto& [by, scale] :
         {std::pair(1e8, 1.0), {0.0, 1e-30}, {0.0, 1e-19}, {0.0, 1e18}, {0.0, 1e90}}) {
      expect_brute_force(shifted(uniform_rows(50, dims, 1), by, scale),
                         shifted(uniform_rows(70, dims, 2), by, scale));
    }
    const Rows wild{Row(dims, 1e30), Row(dims, -9e99)};
    expect_brute_force(uniform_rows(50, dims, 1) + wild, wild + uniform_rows(70, dims, 2));
  }
}

TEST(NearestCentres, IsExactWhereAllCoordinatesRoundTheSameWay) {
  constexpr int dims = 4096;
  Rows centres{Row(dims, 0)};
  Rows rows(300, Row(dims, 0));
  for (int j = 0; j < 10; ++j) {
    for (const double step : {0.0, 0.002}) centres.emplace_back(dims, 0.3 + 0.1 * j + step);
    for (int i = 0; i < 20; ++i) rows.emplace_back(dims, 0.29904 + 0.1 * j + 0.0002 * i);
  }
  expect_brute_force(rows, centres);
}

TEST(NearestCentres, TiesGoToTheLowestIndex) {
  for (const int dims : {3, 200}) {
    const Rows distinct = uniform_rows(37, dims, 1);
    Rows repeated;
    for (int copy = 0; copy < 20; ++copy) repeated = repeated + distinct;
    expect_brute_force(distinct + uniform_rows(100, dims, 2), repeated);
  }
  Rows grid;
  for (int n = 0; n < 900; ++n) grid.push_back({double(n * 7 % 30), std::floor(n / 30.0)});
  expect_brute_force(shifted(grid, 0.5), grid);
}

TEST(NearestCentres, RunsOfEqualRowsGetTheirOwnAnswers) {
  Rows rows;
  for (const Row& row : uniform_rows(60, 5, 1)) rows.insert(rows.end(), 1 + rows.size() % 9, row);
  expect_brute_force<float>(rows, uniform_rows(70, 5, 2));
  expect_brute_force<double>(Rows(100, rows.front()), uniform_rows(70, 5, 2));
}

TEST(NearestCentres, MarksRowsThatAreNotUsable) {
  const Rows rows{{NAN, 0}, {0, INFINITY}, {0.9, 1}, {-1e300, 0}, {1.1e100, 0}};
  EXPECT_EQ(search(rows, {{0, 0}, {1, 1}}).first, (std::vector{-1, -1, 1, -1, -1}));
}

TEST(NearestCentres, RefusesBadArguments) {
  const ExecutionSpace exec;
  EXPECT_THROW(NearestCentres(exec, Matrix<double>("none", 0, 2)), DataError);
  EXPECT_THROW(NearestCentres(exec, to_device({{0, 0}, {NAN, 1}})), DataError);
  NearestCentres nearest(exec, to_device({{0, 0}}));
  EXPECT_THROW(nearest.find(to_device({{0, 0, 0}}), Vector<int>("index", 1)), InvalidArgument);
  EXPECT_THROW(nearest.find(to_device({{0, 0}}), Vector<int>("index", 2)), InvalidArgument);
}

}  // namespace
}  // namespace shoal::test
