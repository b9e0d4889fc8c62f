#include <shoal/detail/clever/survey.hpp>

namespace shoal::detail::climb {

Objects objects_of(const ExecutionSpace& exec, const GivenDistances& distances) {
  const Coordinates matrix = distances.matrix;
  const int size = matrix.size;
  if (size == 0) throw DataError("there are no objects");
  if (size != matrix.dims) {
    const int missing = std::min(size, matrix.dims) + 1;
    throw DataError("the distance matrix is not square: it has " + std::to_string(size) +
                    " rows and " + std::to_string(matrix.dims) + " columns, so no cell in row " +
                    std::to_string(missing) + ", column " + std::to_string(missing));
  }

  const auto rows = allocate<Matrix<double>>(exec, "shoal::clever::rows", size, 1);
  const std::int64_t cells = std::int64_t{size} * size;
  // A cell at fault counts as infinite, and the first of those is the one to name.
  using Greatest = Kokkos::MaxFirstLoc<double, std::int64_t>;
  Greatest::value_type greatest;
  Kokkos::parallel_reduce(
      "shoal::clever::check_matrix", range(exec, cells),
      KOKKOS_LAMBDA(std::int64_t cell, Greatest::value_type & found) {
        const int row = static_cast<int>(cell / size);
        const int column = static_cast<int>(cell % size);
        if (column == 0) rows(row, 0) = row;
        double value = matrix(row, column);
        if (!(value >= 0 && value <= (row == column ? 0 : max_coordinate)))
          value = infinity<double>;
        if (value > found.val || (value == found.val && cell < found.loc)) found = {value, cell};
      },
      Greatest(greatest));
  if (std::isinf(greatest.val)) {
    const std::int64_t row = greatest.loc / size + 1;
    const std::int64_t column = greatest.loc % size + 1;
    throw DataError("the distance in row " + std::to_string(row) + ", column " +
                    std::to_string(column) + " of the matrix is not " +
                    (row == column ? "0" : "a number from 0 to 1e100"));
  }
  return {Coordinates(as_points(rows)), rows, greatest.val};
}

std::vector<double> scales_for(const std::vector<double>& bounds, double resolution) {
  if (bounds.empty()) throw InvalidArgument("a fitness of sums needs at least one statistic");
  std::vector<double> scales;
  for (const double bound : bounds) {
    if (!(bound >= 0 && std::isfinite(bound))) {
      throw InvalidArgument("the bounds from a fitness's prepare() must be finite and at least 0");
    }
    scales.push_back(std::ldexp(1 / resolution, -std::ilogb(std::max(bound, 1e-280))));
  }
  return scales;
}

std::pair<double, double> mean_and_max(const ExecutionSpace& exec,
                                       const Vector<double>& distances) {
  const auto count = static_cast<std::int64_t>(distances.size());
  double max = 0;
  Kokkos::parallel_reduce(
      "shoal::clever::max_distance", range(exec, count),
      KOKKOS_LAMBDA(std::int64_t i, double& greatest) {
        greatest = Greater{}(distances(i) >= 0 ? distances(i) : infinity<double>, greatest);
      },
      Kokkos::Max<double>(max));
  if (std::isinf(max)) throw DataError("the metric gave a distance that is negative or not finite");

  const double scale = scales_for({max}, resolution_for(count)).front();
  std::int64_t total = 0;
  Kokkos::parallel_reduce(
      "shoal::clever::mean_distance", range(exec, count),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & sum) {
        sum += static_cast<std::int64_t>(distances(i) * scale);
      },
      total);
  return {static_cast<double>(total) / scale / static_cast<double>(count), max};
}

}  // namespace shoal::detail::climb
