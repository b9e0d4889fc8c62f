// The rule counts rows, and needs at least one in each point. Weights that were given or have
// faded are put in those terms here.

#include <numeric>
#include <shoal/density_peaks.hpp>
#include <shoal/detail/memory.hpp>
#include <shoal/nearest.hpp>

namespace shoal {
namespace {

using namespace detail;

/// Returns the weight that is as much evidence as one row. Uneven weights make the density vary by
/// chance as if there were fewer rows, so this is the mean weight of a row among rows that are
/// drawn by weight, as in Kish's effective sample size. No row counts as over 1% of all.
double weight_of_a_row(const std::vector<double>& weights, const std::vector<std::int64_t>& counts,
                       double mean_weight) {
  const double most = std::reduce(weights.begin(), weights.end()) / 100;
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const auto count = static_cast<double>(counts[i]);
    const double each = std::min(weights[i] / count, most);
    sum += count * each;
    squares += count * each * each;
  }
  return std::max(squares / sum, mean_weight);
}

Matrix<double> rows_at(const ExecutionSpace& exec, const Matrix<double>& all,
                       const std::vector<int>& rows) {
  const std::size_t width = all.extent(1);
  const std::vector<double> values = to_vector(exec, all);
  std::vector<double> chosen;
  for (const int i : rows)
    chosen.insert(chosen.end(), &values[i * width], &values[i * width] + width);
  return upload_rows(exec, "shoal::peaks::heavy_points", chosen, width);
}

/// Gives each light point the cluster of the nearest heavy one.
DensityPeaks spread_to_all(const ExecutionSpace& exec, const DensityPeaks& found,
                           const Matrix<double>& heavy_points, const std::vector<int>& heavy,
                           const Matrix<double>& points) {
  const auto index = allocate<Vector<int>>(exec, "shoal::peaks::nearest", points.extent(0));
  const auto squares = allocate<Vector<double>>(exec, "shoal::peaks::squares", points.extent(0));
  NearestCentres(exec, heavy_points).find(points, index, squares);
  std::vector<int> nearest = to_vector(exec, index);
  const std::vector<double> squared = to_vector(exec, squares);
  for (int h = 0; h < std::ssize(heavy); ++h) nearest[heavy[h]] = h;

  const MacroClusters few = to_host(exec, found);
  MacroClusters all;
  for (int i = 0; i < std::ssize(nearest); ++i) {
    const int h = nearest[i];
    const bool is_heavy = heavy[h] == i;
    const double apart = squared[i] / (few.cutoff * few.cutoff);
    all.density.push_back(few.density[h] * (is_heavy ? 1 : std::exp(-apart)));
    all.distance.push_back(is_heavy ? few.distance[h] : std::sqrt(squared[i]));
    all.cluster.push_back(few.cluster[h]);
    all.outlier.push_back(few.is_outlier(h, squared[i]) ? 1 : 0);
    all.reach.push_back(few.reach[h]);
  }
  for (const int h : few.centres) all.centres.push_back(heavy[h]);
  const auto on_device = [&](const auto& values) {
    return upload(exec, "shoal::peaks::result", values);
  };
  return {found.cutoff,
          on_device(all.density),
          on_device(all.distance),
          on_device(all.cluster),
          on_device(all.outlier),
          on_device(all.centres),
          on_device(all.reach),
          found.tree};
}

}  // namespace

DensityPeaks density_peaks(const ExecutionSpace& exec, const MicroClusters& micro_clusters,
                           const PeaksOptions& options) {
  const auto& [ids, centroids, weights, radii, variances, counts, mean_weight] = micro_clusters;
  if (counts.size() == 0) {
    return detail::density_peaks(exec, as_points(centroids), {weights, radii, variances}, options);
  }
  const std::vector<double> given = to_vector(exec, weights);
  const double unit =
      mean_weight ? weight_of_a_row(given, to_vector(exec, counts), *mean_weight) : 1;
  // A point takes no part in finding the clusters if it has faded to a quarter of a row, or if it
  // was given next to no weight.
  const double least =
      std::min(mean_weight ? 1e-4 * *mean_weight : 0.25, std::ranges::max(given) / 4);
  std::vector<int> heavy;
  std::vector<double> rows;
  for (int i = 0; i < std::ssize(given); ++i) {
    if (given[i] < least) continue;
    heavy.push_back(i);
    rows.push_back(std::max(given[i] / unit, 1.0));
  }
  const Vector<double> counted = upload(exec, "shoal::peaks::rows", rows);
  if (heavy.size() == given.size()) {
    return detail::density_peaks(exec, as_points(centroids), {counted, radii, variances}, options);
  }
  const Matrix<double> points = rows_at(exec, centroids, heavy);
  const DensityPeaks found = detail::density_peaks(
      exec, as_points(points), {counted, {}, rows_at(exec, variances, heavy)}, options);
  return spread_to_all(exec, found, points, heavy, centroids);
}

}  // namespace shoal
