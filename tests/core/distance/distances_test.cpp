#include <shoal/pairwise_distances.hpp>

#include "support.hpp"

namespace shoal::test {
namespace {

/// Stands for a metric that a user has written for plain numbers.
struct Chebyshev {
  KOKKOS_FUNCTION static double add(double most, double a, double b) {
    return Kokkos::max(most, Kokkos::abs(a - b));
  }
  KOKKOS_FUNCTION static double finish(double most) { return most; }
};

template <class T, class M, class Reference>
void expect_distances(const Rows& x, const Rows& y, M metric, double tolerance,
                      Reference reference) {
  const ExecutionSpace exec;
  const Matrix<T> out("out", x.size(), y.size());
  Kokkos::deep_copy(out, -1);
  pairwise_distances(exec, to_device<T, Kokkos::LayoutLeft>(x), to_device<T>(y), metric, out);
  const auto found = to_vector(exec, out);
  for (std::size_t n = 0; n < found.size(); ++n) {
    const double expected = reference(x[n / y.size()], y[n % y.size()]);
    ASSERT_NEAR(found[n], expected, tolerance * std::max(expected, 1.0)) << "entry " << n;
  }
}

double euclidean(const Row& a, const Row& b) { return std::sqrt(squared_distance(a, b)); }

TEST(PairwiseDistances, EuclideanAtSizesThatFitNoTile) {
  for (const auto& [rows, columns, dims] : std::vector<std::array<int, 3>>{
           {1, 1, 1}, {7, 17, 2}, {13, 131, 35}, {9, 301, 3}, {5, 53, 1100}, {8201, 19, 5}}) {
    const Rows x = uniform_rows(rows, dims, 1);
    const Rows y = uniform_rows(columns, dims, 2);
    expect_distances<double>(x, y, Euclidean{}, 1e-14, euclidean);
    expect_distances<float>(x, y, Euclidean{}, 3e-6, euclidean);
    expect_distances<double>(shifted(x, 1e8), shifted(y, 1e8), Euclidean{}, 1e-14, euclidean);
  }
}

TEST(PairwiseDistances, ManhattanAndAUsersOwnMetric) {
  const Rows x = uniform_rows(11, 2, 1);
  const Rows y = uniform_rows(67, 2, 2);
  expect_distances<double>(x, y, Manhattan{}, 0, [](const Row& a, const Row& b) {
    return std::abs(a[0] - b[0]) + std::abs(a[1] - b[1]);
  });
  expect_distances<double>(x, y, Chebyshev{}, 0, [](const Row& a, const Row& b) {
    return std::max(std::abs(a[0] - b[0]), std::abs(a[1] - b[1]));
  });
}

TEST(PairwiseDistances, HaversineAcrossTheDateLineAndAtAPole) {
  const Rows places{{0, 179.9}, {0, -179.9}, {90, 0}, {90, 135}, {51.5, -0.1}, {-33.9, 151.2}};
  expect_distances<double>(places, places, Haversine{}, 1e-9, [](const Row& a, const Row& b) {
    const double degree = Kokkos::numbers::pi / 180;
    const auto hav = [&](double angle) { return std::pow(std::sin(angle * degree / 2), 2); };
    const double h =
        hav(a[0] - b[0]) + std::cos(a[0] * degree) * std::cos(b[0] * degree) * hav(a[1] - b[1]);
    return 2 * 6371.0088 * std::asin(std::sqrt(h));
  });
}

TEST(PairwiseDistances, RefusesShapesThatDoNotMatch) {
  const ExecutionSpace exec;
  const auto x = to_device<double, Kokkos::LayoutLeft>(uniform_rows(3, 3, 1));
  const Matrix<double> square("square", 3, 3);
  const Matrix<double> narrow("narrow", 3, 2);
  EXPECT_THROW(pairwise_distances(exec, x, narrow, Euclidean{}, square), InvalidArgument);
  EXPECT_THROW(pairwise_distances(exec, x, square, Euclidean{}, narrow), InvalidArgument);
  EXPECT_THROW(pairwise_distances(exec, x, square, Haversine{}, square), InvalidArgument);
}

}  // namespace
}  // namespace shoal::test
