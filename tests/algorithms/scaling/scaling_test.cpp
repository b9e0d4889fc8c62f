#include <gtest/gtest.h>
#include <shoal/spread.hpp>

#include <algorithm>
#include <cmath>
#include <random>
#include <shoal/detail/memory.hpp>
#include <shoal/errors.hpp>
#include <shoal/scaler.hpp>

namespace shoal {
namespace {

Matrix<double> on_device(const std::vector<double>& values, int columns) {
  Matrix<double> matrix("values", values.size() / columns, columns);
  detail::from_vector(ExecutionSpace(), matrix, values);
  return matrix;
}

std::vector<Moments> measure(const std::vector<double>& values, int dims,
                             std::int64_t rows_a_call = 1 << 30) {
  const Matrix<double> matrix = on_device(values, dims);
  const Points<double> points = as_points(matrix);
  MomentCounter counter(ExecutionSpace(), dims);
  for (std::int64_t first = 0; first < points.size; first += rows_a_call) {
    counter.add(points.slice(first, std::min(rows_a_call, points.size - first)));
  }
  return counter.moments();
}

struct Scaled {
  std::vector<double> points;
  std::int64_t far_rows;
};

Scaled scale(const Scaling& scaling, const std::vector<double>& values) {
  const Matrix<double> rows = on_device(values, scaling.columns());
  const Matrix<double> points("points", rows.extent(0), scaling.dims());
  Scaler scaler(ExecutionSpace(), scaling);
  scaler.apply(rows, points);
  return {detail::to_vector(ExecutionSpace(), points), scaler.far_rows()};
}

std::vector<double> normal_values(int count, double mean) {
  std::mt19937 engine(7);
  std::normal_distribution<double> normal(mean, 1);
  std::vector<double> values(count);
  std::ranges::generate(values, [&] { return normal(engine); });
  return values;
}

TEST(MomentCounter, MatchesTwoPassesFarFromTheOrigin) {
  const std::vector<double> values = normal_values(10'007, 1e8);
  double offsets = 0;
  for (const double value : values) offsets += value - 1e8;
  const double mean = offsets / 10'007;
  double m2 = 0;
  for (const double value : values) m2 += std::pow(value - 1e8 - mean, 2);

  const Moments found = measure(values, 1).front();
  EXPECT_EQ(found.count, 10'007);
  EXPECT_EQ(found.min, std::ranges::min(values));
  EXPECT_EQ(found.max, std::ranges::max(values));
  EXPECT_NEAR(found.mean - 1e8, mean, 1e-6);
  EXPECT_NEAR(found.m2 / m2, 1, 1e-8);
}

TEST(MomentCounter, GivesTheSameBitsForAnySplit) {
  // With this many coordinates, one call takes several launches.
  constexpr int dims = 20'001;
  const std::vector<double> values = normal_values(700 * dims, 3);
  const std::vector<Moments> whole = measure(values, dims);
  for (const int rows : {5, 128, 129, 600}) EXPECT_TRUE(measure(values, dims, rows) == whole);
}

TEST(MomentCounter, ReadsAnyLayout) {
  // As columns of two floats each, these are the rows (1, 2, 3) and (5, 4, 3).
  const Vector<float> columns("columns", 6);
  detail::from_vector(ExecutionSpace(), columns, std::vector<float>{1, 5, 2, 4, 3, 3});
  MomentCounter counter(ExecutionSpace(), 3);
  counter.add(Kokkos::View<float**, Kokkos::LayoutLeft, MemorySpace>(columns.data(), 2, 3));
  EXPECT_TRUE(counter.moments() == measure({1, 2, 3, 5, 4, 3}, 3));
}

TEST(MomentCounter, LeavesOutWhatIsNoCoordinate) {
  EXPECT_EQ(measure({NAN, 1, INFINITY, 3, 1e300}, 1).front(), (Moments{2, 1, 3, 2, 2}));
}

TEST(Scaling, ScalesAndKeepsAConstantColumn) {
  const std::vector<double> values = {10, 7, 30, 7};
  const Scaling minmax = Scaling::fit(Normalization::minmax, measure(values, 2));
  EXPECT_EQ(scale(minmax, {10, 7, 30, 7, 15, 9}).points, (std::vector{0., 0., 1., 0., .25, 2.}));
  EXPECT_EQ(minmax.to_input(std::vector{.25, 2.}), (std::vector{15., 9.}));
  const Scaling zscore = Scaling::fit(Normalization::zscore, measure(values, 2));
  EXPECT_EQ(scale(zscore, values).points, (std::vector{-1., 0., 1., 0.}));
}

TEST(Scaling, CountsRowsOverAWidthOutsideTheRange) {
  const Scaling scaling = Scaling::fit(Normalization::zscore, measure({0, 0, 10, 10}, 2));
  EXPECT_EQ(scale(scaling, {-10, 20, 21, 5, 5, -11, 99, 99}).far_rows, 3);
}

TEST(Scaling, PlacesBecomeUnitVectorsAndComeBack) {
  const Scaling scaling = Scaling::unscaled(3, Sphere{2, 0});
  const std::vector<double> rows = {179.9, 5, 10, 180.1, 5, 10, 0, 5, 91};
  const std::vector<double> p = scale(scaling, rows).points;
  EXPECT_NEAR(std::hypot(p[0], p[2], p[3]), 1, 1e-15);
  EXPECT_LT(std::hypot(p[0] - p[4], p[2] - p[6], p[3] - p[7]), 0.004);
  EXPECT_TRUE(std::isnan(p[8]));
  const std::vector<double> back = scaling.to_input(std::span(p).subspan(4, 4));
  ASSERT_EQ(back.size(), 3U);
  EXPECT_NEAR(back[0], -179.9, 1e-9);
  EXPECT_EQ(back[1], 5);
  EXPECT_NEAR(back[2], 10, 1e-9);
}

TEST(Spread, LeavesOutValuesBeyondAGapButNotAHeavyTail) {
  constexpr int rows = 1000;
  std::vector<double> points;
  for (int i = 0; i < rows; ++i) {
    const double even = i % 100;
    points.insert(points.end(), {i < 3 ? -9999 : even, rows / (i + 1.0), i < 20 ? even : 0, 7});
  }
  const std::vector<ColumnSpread> spreads = spreads_of(points, 4);
  EXPECT_EQ(spreads[0].tame.count, rows - 3);
  EXPECT_EQ(spreads[0].all.min, -9999);
  EXPECT_EQ(spreads[1].tame.count, rows);
  EXPECT_TRUE(spreads[2].is_sparse);
  EXPECT_EQ(spreads[2].tame.max, 19);

  const auto columns = named_columns({}, 4);
  const Scaling robust = fit_scaling(Normalization::robust, spreads, columns, {});
  EXPECT_NEAR(robust.scale[0], 100 / std::sqrt(12), 0.2);
  EXPECT_EQ(robust.scale[3], 1);
  EXPECT_EQ(fit_scaling(Normalization::automatic, spreads, columns, {}).method,
            Normalization::none);
}

TEST(Scaling, RefusesWhatDoesNotFit) {
  EXPECT_THROW(std::ignore = Scaling::unscaled(2, Sphere{0, 2}), InvalidArgument);
  Scaling scaling = Scaling::unscaled(2);
  EXPECT_THROW(Scaler(ExecutionSpace(), scaling)
                   .apply(Matrix<float>("rows", 4, 3), Matrix<double>("points", 4, 2)),
               InvalidArgument);
  scaling.scale[1] = 0;
  EXPECT_THROW(scale(scaling, {1, 2}), InvalidArgument);
}

}  // namespace
}  // namespace shoal
