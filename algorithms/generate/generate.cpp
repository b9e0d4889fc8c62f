#include <cmath>
#include <shoal/detail/checks.hpp>
#include <shoal/detail/memory.hpp>
#include <shoal/errors.hpp>
#include <shoal/generate.hpp>
#include <shoal/random.hpp>

#include "figures.hpp"

namespace shoal {
namespace detail {

/// Numbers the random draws. A row's draws use the row's number as their counter, and a cluster's
/// use the cluster's. The two ranges of draws lie far apart, so they never share a random number.
enum DrawNumber : std::uint64_t { is_noise, choice, row_coordinates, cluster_layout = 1ULL << 62U };

/// The kernel that generates one row. A row depends only on the options and its number.
template <class T>
struct GenerateRows {
  Matrix<T> points;
  Vector<int> labels;
  std::int64_t first_row;
  Random random;
  DataKind kind;
  int clusters;
  int grid;  ///< cells along a side of the unit square, one for each plane figure
  double sigma;
  double noise;
  /// This table holds the means, by cluster and pair of coordinates. If it is empty, each row draws
  /// its cluster's mean again.
  Matrix<figures::PlanePoint> means = {};

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const auto row = static_cast<std::uint64_t>(first_row + i);
    const int label = noise > 0 && random.uniform(row, is_noise) < noise
                          ? noise_label
                          : static_cast<int>(random.bits(row, choice) % clusters);
    if (labels.size() > 0) labels(i) = label;
    if (kind == DataKind::gaussians || kind == DataKind::drift) {
      const int dims = points.extent_int(1);
      for (int k = 0; k < dims; k += 2) {
        const figures::PlanePoint p = gaussian_pair(row, label, k);
        points(i, k) = static_cast<T>(p.x);
        if (k + 1 < dims) points(i, k + 1) = static_cast<T>(p.y);
      }
    } else {
      const figures::PlanePoint p = plane_point(row, label);
      points(i, 0) = static_cast<T>(p.x);
      points(i, 1) = static_cast<T>(p.y);
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION double layout(int cluster, int k) const {
    return random.uniform(cluster, cluster_layout + k);
  }

  /// Returns two uniforms in (0, 1) from one draw. With 32 bits each, a normal reaches 6.7 sigma.
  [[nodiscard]] KOKKOS_FUNCTION figures::PlanePoint uniform_pair(std::uint64_t counter,
                                                                 std::uint64_t draw) const {
    const std::uint64_t bits = random.bits(counter, draw);
    return {(static_cast<std::uint32_t>(bits >> 32U) + 0.5) * 0x1p-32,
            (static_cast<std::uint32_t>(bits) + 0.5) * 0x1p-32};
  }

  [[nodiscard]] KOKKOS_FUNCTION figures::PlanePoint mean_pair(int label, int k) const {
    return uniform_pair(label, cluster_layout + k);
  }

  /// Returns coordinates k and k + 1, which share a draw and a logarithm (the Box-Muller method).
  [[nodiscard]] KOKKOS_FUNCTION figures::PlanePoint gaussian_pair(std::uint64_t row, int label,
                                                                  int k) const {
    const figures::PlanePoint mean =
        label == noise_label ? figures::PlanePoint{moving_source(row), moving_source(row)}
        : means.size() > 0   ? means(label, k / 2)
                             : mean_pair(label, k);
    const figures::PlanePoint u = uniform_pair(row, row_coordinates + k);
    const figures::PlanePoint step =
        figures::polar(sigma * Kokkos::sqrt(-2 * Kokkos::log(u.x)), figures::turn * u.y);
    return {mean.x + step.x, mean.y + step.y};
  }

  /// Returns each coordinate of the mean of the drifting rows. That mean moves away from the unit
  /// cube along the diagonal, because in any bounded region wide micro-clusters would come to cover
  /// every place, and absorb every row.
  [[nodiscard]] KOKKOS_FUNCTION double moving_source(std::uint64_t row) const {
    constexpr double sigmas_per_row = 0.05;
    return 2 + sigma * sigmas_per_row * static_cast<double>(row);
  }

  [[nodiscard]] KOKKOS_FUNCTION figures::PlanePoint plane_point(std::uint64_t row,
                                                                int label) const {
    const double u = random.uniform(row, row_coordinates);
    const double v = random.uniform(row, row_coordinates + 1);
    if (label == noise_label) return {u, v};
    const figures::PlanePoint upright =
        kind == DataKind::shapes
            ? figures::shape(label % figures::shape_kinds, u, v)
            : figures::oval(figures::between(0.8, 1, layout(label, 1)),
                            figures::between(0.3, 0.6, layout(label, 2)), u, v);
    const figures::PlanePoint p = figures::rotated(upright, figures::turn * layout(label, 0));
    constexpr double figure_radius = 0.38;  // of a cell, which leaves a gap between neighbours
    const int cell_row = label / grid;
    return {(label % grid + 0.5 + figure_radius * p.x) / grid,
            (cell_row + 0.5 + figure_radius * p.y) / grid};
  }
};

template <class T>
struct DrawMeans {
  GenerateRows<T> rows;

  KOKKOS_FUNCTION void operator()(std::int64_t label) const {
    for (int pair = 0; pair < rows.means.extent_int(1); ++pair) {
      rows.means(label, pair) = rows.mean_pair(static_cast<int>(label), 2 * pair);
    }
  }
};

}  // namespace detail

namespace {

double noise_share(const GenerateOptions& options) {
  if (options.kind == DataKind::drift) return 1 - options.absorption;
  return options.kind == DataKind::shapes ? options.noise : 0;
}

template <class T>
void generate_rows(const ExecutionSpace& exec, const Matrix<T>& points, const Vector<int>& labels,
                   const GenerateOptions& options, std::int64_t first_row) {
  options.validate(points.extent_int(1));
  if (first_row < 0) throw InvalidArgument("the first row must not be negative");
  const auto rows = static_cast<std::int64_t>(points.extent(0));
  if (labels.size() > 0) detail::require_length("labels", labels.size(), rows);
  const int clusters = options.cluster_count();
  const auto grid = static_cast<int>(std::ceil(std::sqrt(clusters)));
  detail::GenerateRows<T> kernel{
      points,   labels, first_row,     Random(options.seed), options.kind,
      clusters, grid,   options.sigma, noise_share(options)};
  constexpr int rows_per_mean = 8;  // with fewer, a table saves too little
  const bool has_means = options.kind == DataKind::gaussians || options.kind == DataKind::drift;
  if (has_means && rows / rows_per_mean >= clusters) {
    kernel.means = detail::allocate<Matrix<detail::figures::PlanePoint>>(
        exec, "shoal::generate::means", clusters, (points.extent(1) + 1) / 2);
    Kokkos::parallel_for("shoal::generate::means", detail::range(exec, clusters),
                         detail::DrawMeans<T>{kernel});
  }
  Kokkos::parallel_for("shoal::generate", detail::range(exec, rows), kernel);
}

}  // namespace

void generate(const ExecutionSpace& exec, const Matrix<float>& points, const Vector<int>& labels,
              const GenerateOptions& options, std::int64_t first_row) {
  generate_rows(exec, points, labels, options, first_row);
}

void generate(const ExecutionSpace& exec, const Matrix<double>& points, const Vector<int>& labels,
              const GenerateOptions& options, std::int64_t first_row) {
  generate_rows(exec, points, labels, options, first_row);
}

}  // namespace shoal
