#include <shoal/detail/clever/objects.hpp>
#include <shoal/detail/message.hpp>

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
  // A faulty cell counts as infinite, so the first greatest cell is the one to name in the error.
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
  return {Coordinates(as_points(rows)), rows, Shard::of(exec, size, {}), greatest.val};
}

template <class T>
void require_usable_shard(const ExecutionSpace& exec, Points<T> points, const std::string& noun,
                          const Communicator& ranks) {
  if (ranks.sum_of(points.size) == 0) throw DataError("there are no " + noun + "s");
  const int dims = ranks.max_of(points.dims);
  const std::string own =
      ranks.alone() ? noun : "rank " + std::to_string(ranks.rank()) + ' ' + noun;
  together(ranks, [&] {
    require_dims(points.dims, dims);
    if (points.size > 0) require_usable(exec, points, own);
  });
}

template void require_usable_shard(const ExecutionSpace&, Points<float>, const std::string&,
                                   const Communicator&);
template void require_usable_shard(const ExecutionSpace&, Points<double>, const std::string&,
                                   const Communicator&);

Matrix<double> points_at(const ExecutionSpace& exec, const Objects& objects,
                         const std::vector<std::int64_t>& rows) {
  const Coordinates coordinates = objects.coordinates;
  const RowIndex index = objects.shard.index();
  const auto wanted = upload(exec, "shoal::clever::wanted", rows);
  auto points =
      allocate<Matrix<double>>(exec, "shoal::clever::points", rows.size(), coordinates.dims);
  Kokkos::parallel_for(
      "shoal::clever::points_at", range(exec, std::ssize(rows)), KOKKOS_LAMBDA(std::int64_t i) {
        const int object = index.object_at(wanted(i));
        for (int k = 0; k < coordinates.dims; ++k) {
          points(i, k) = object < 0 ? 0 : coordinates(object, k);
        }
      });
  objects.shard.share(exec, {points.data(), points.size()});
  return points;
}

}  // namespace shoal::detail::climb
