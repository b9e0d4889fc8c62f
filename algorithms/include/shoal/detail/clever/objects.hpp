#pragma once

// The *objects* are what CLEVER clusters: points, or the rows of a distance matrix. This header
// checks them and gives both kinds one form for the kernels.

#include <shoal/detail/checks.hpp>
#include <shoal/detail/clever/shard.hpp>
#include <shoal/detail/memory.hpp>
#include <shoal/detail/metric_packs.hpp>

namespace shoal::detail::climb {

/// Reads points of either precision as doubles, so that no kernel is compiled twice.
struct Coordinates {
  Points<float> floats;
  Points<double> doubles;
  int size = 0;
  int dims = 0;

  Coordinates() = default;
  explicit Coordinates(Points<float> points)
      : floats(points), size(static_cast<int>(points.size)), dims(points.dims) {}
  explicit Coordinates(Points<double> points)
      : doubles(points), size(static_cast<int>(points.size)), dims(points.dims) {}

  KOKKOS_FORCEINLINE_FUNCTION double operator()(int row, int k) const {
    return floats.data != nullptr ? floats(row, k) : doubles(row, k);
  }
};

/// Holds this rank's objects.
struct Objects {
  Coordinates coordinates;
  Matrix<double> storage;  ///< owns the coordinates, unless they are the caller's
  Shard shard;
  double max_distance = 0;  ///< the greatest distance if it is known, or else 0
};

/// Presents a distance matrix as a metric, on objects whose one coordinate is their row number.
struct GivenDistances {
  Coordinates matrix;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double add(double /*sum*/, double object,
                                                       double representative) const {
    return matrix(static_cast<int>(representative), static_cast<int>(object));
  }
  KOKKOS_FUNCTION static double finish(double sum) { return sum; }
};

/// Checks the matrix, and throws a DataError that names the first cell at fault.
[[nodiscard]] Objects objects_of(const ExecutionSpace& exec, const GivenDistances& distances);

/// Checks this rank's points, and throws on all ranks if one fails. `noun` names one of the points.
template <class T>
void require_usable_shard(const ExecutionSpace& exec, Points<T> points, const std::string& noun,
                          const Communicator& ranks);

/// Returns the coordinates of these rows on every rank, whichever rank holds them.
[[nodiscard]] Matrix<double> points_at(const ExecutionSpace& exec, const Objects& objects,
                                       const std::vector<std::int64_t>& rows);

inline namespace SHOAL_ABI {

template <class T, class M>
struct Embed {
  Embedded<T, M> source;
  Matrix<double> target;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    for (int k = 0; k < target.extent_int(1); ++k) target(row, k) = source(row, k);
  }
};

/// Checks the points. They are read in place, unless the metric works on other coordinates.
template <class T, class M>
Objects objects_of(const ExecutionSpace& exec, Points<T> points, [[maybe_unused]] const M& metric,
                   const CleverRanks& ranks = {}) {
  const Shard shard = Shard::of(exec, points.size, ranks);
  require_usable_shard(exec, points, "object", shard.ranks());
  if constexpr (EmbeddingMetric<M>) {
    const auto embedded = allocate<Matrix<double>>(exec, "shoal::clever::embedded", points.size,
                                                   metric.embedded_dims(points.dims));
    Kokkos::parallel_for("shoal::clever::embed", range(exec, points.size),
                         Embed<T, M>{{points, metric}, embedded});
    return {Coordinates(as_points(embedded)), embedded, shard};
  } else {
    return {Coordinates(points), {}, shard};
  }
}

}  // namespace SHOAL_ABI
}  // namespace shoal::detail::climb
