#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <shoal/detail/memory.hpp>
#include <shoal/errors.hpp>
#include <shoal/generate.hpp>

namespace shoal {
namespace {

struct Sample {
  std::vector<double> values;
  std::vector<int> labels;

  [[nodiscard]] double noise_share() const {
    return static_cast<double>(std::ranges::count(labels, noise_label)) /
           static_cast<double>(labels.size());
  }
};

template <class T = double>
Sample sample(const GenerateOptions& options, int rows, int dims, std::int64_t first_row = 0) {
  const ExecutionSpace exec;
  const Matrix<T> points("points", rows, dims);
  const Vector<int> labels("labels", rows);
  generate(exec, points, labels, options, first_row);
  const std::vector<T> values = detail::to_vector(exec, points);
  return {{values.begin(), values.end()}, detail::to_vector(exec, labels)};
}

GenerateOptions of_kind(DataKind kind, std::optional<int> clusters = {}) {
  return {.kind = kind, .clusters = clusters};
}

TEST(Generate, RowsDependOnTheirNumberAndTheSeedAlone) {
  constexpr std::int64_t start = (std::int64_t{1} << 32) - 100;
  for (const DataKind kind :
       {DataKind::gaussians, DataKind::drift, DataKind::shapes, DataKind::ovals}) {
    GenerateOptions options = of_kind(kind);
    const Sample whole = sample(options, 301, 2, start);
    const Sample tail = sample(options, 101, 2, start + 200);
    EXPECT_EQ(tail.values, std::vector(whole.values.begin() + 400, whole.values.end()));
    EXPECT_EQ(tail.labels, std::vector(whole.labels.begin() + 200, whole.labels.end()));
    EXPECT_NE(tail.values, sample(options, 101, 2, 100).values) << "the row number has 64 bits";
    ++options.seed;
    EXPECT_NE(whole.values, sample(options, 301, 2, start).values);
  }
}

TEST(Generate, FloatsAreTheRoundedDoubles) {
  const Sample exact = sample<double>({}, 100, 5);
  const Sample rounded = sample<float>({}, 100, 5);
  for (std::size_t i = 0; i < exact.values.size(); ++i) {
    ASSERT_FLOAT_EQ(static_cast<float>(exact.values[i]), static_cast<float>(rounded.values[i]));
  }
}

TEST(Generate, GaussiansHaveEqualWeightsAndTheGivenSigma) {
  constexpr int rows = 40'000;
  constexpr int dims = 3;
  GenerateOptions options = of_kind(DataKind::gaussians, 4);
  options.sigma = 0;
  const Sample means = sample(options, rows, dims);
  options.sigma = 0.05;
  const Sample data = sample(options, rows, dims);
  double squares = 0;
  for (std::size_t i = 0; i < data.values.size(); ++i) {
    ASSERT_TRUE(means.values[i] > 0 && means.values[i] < 1);
    squares += std::pow(data.values[i] - means.values[i], 2);
  }
  EXPECT_NEAR(std::sqrt(squares / (rows * dims)), 0.05, 0.001);
  for (int label = 0; label < 4; ++label) {
    EXPECT_NEAR(static_cast<double>(std::ranges::count(data.labels, label)), rows / 4.0, 500);
  }
}

TEST(Generate, NoiseHasItsShare) {
  GenerateOptions options = of_kind(DataKind::drift);
  options.absorption = 0.7;
  options.noise = 0.2;
  EXPECT_NEAR(sample(options, 20'000, 4).noise_share(), 0.3, 0.02);
  options.kind = DataKind::shapes;
  EXPECT_NEAR(sample(options, 20'000, 2).noise_share(), 0.2, 0.02);
  options.kind = DataKind::ovals;
  EXPECT_EQ(sample(options, 20'000, 2).noise_share(), 0);
}

double least_gap_between_clusters(const Sample& data) {
  double gap = 1;
  for (std::size_t i = 0; i < data.labels.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (data.labels[i] == data.labels[j]) continue;
      gap = std::min(gap, std::hypot(data.values[2 * i] - data.values[2 * j],
                                     data.values[2 * i + 1] - data.values[2 * j + 1]));
    }
  }
  return gap;
}

TEST(Generate, AnyNumberOfFiguresLieApartInTheUnitSquare) {
  for (const DataKind kind : {DataKind::shapes, DataKind::ovals}) {
    for (const int clusters : {1, 7, 10, 23}) {
      GenerateOptions options = of_kind(kind, clusters);
      options.noise = 0;
      const Sample data = sample(options, 2000, 2);
      EXPECT_EQ(std::ranges::max(data.labels), clusters - 1);
      EXPECT_GT(std::ranges::min(data.values), 0);
      EXPECT_LT(std::ranges::max(data.values), 1);
      EXPECT_GT(least_gap_between_clusters(data), 0.2 / std::ceil(std::sqrt(clusters)));
    }
  }
}

TEST(Generate, RefusesWrongCalls) {
  EXPECT_THROW(sample(of_kind(DataKind::shapes), 10, 3), InvalidArgument);
  EXPECT_THROW(sample(of_kind(DataKind::gaussians, 0), 10, 3), InvalidArgument);
  EXPECT_THROW(sample({}, 10, 3, -1), InvalidArgument);
  EXPECT_THROW(generate(ExecutionSpace(), Matrix<float>("points", 4, 2), Vector<int>("labels", 3)),
               InvalidArgument);
}

}  // namespace
}  // namespace shoal
