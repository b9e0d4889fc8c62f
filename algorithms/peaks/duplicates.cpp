#include "duplicates.hpp"

namespace shoal::detail {

Duplicates::Duplicates(const ExecutionSpace& exec, const PeaksData& data)
    : exec_(exec), points_(data.points), place_(data.points.count) {
  const std::vector<int> denser = download(exec, data.graph.denser, points_.count);
  const std::vector<double> distance = download(exec, data.graph.distance, points_.count);
  const auto is_copy = [&](int i) { return denser[i] >= 0 && distance[i] == 0; };
  for (int i = 0; i < points_.count; ++i) {
    if (is_copy(i)) continue;
    place_[i] = distinct_count();
    originals_.push_back(i);
  }
  for (int i = 0; i < points_.count; ++i) {
    int original = i;
    while (is_copy(original)) original = denser[original];
    place_[i] = place_[original];
  }
}

MicroClusters Duplicates::distinct_points() const {
  const WeightedPoints points = points_;
  const std::vector<double> weights = download(exec_, points.weight, points.count);
  std::vector<double> sums(originals_.size());
  for (int i = 0; i < points.count; ++i) sums[place_[i]] += weights[i];

  const auto matrix = [&] {
    return allocate<Matrix<double>>(exec_, "shoal::peaks::distinct", sums.size(), points.rows.dims);
  };
  const MicroClusters distinct{.centroids = matrix(),
                               .weights = upload(exec_, "shoal::peaks::upload", sums),
                               .variances = matrix()};
  const Vector<int> originals = upload(exec_, "shoal::peaks::upload", originals_);
  for_each_worker(
      "shoal::peaks::gather_distinct", exec_, distinct_count(),
      KOKKOS_LAMBDA(const Worker& worker, int n) {
        worker.each(points.rows.dims, [&](int k) {
          distinct.centroids(n, k) = points.rows.row(originals(n))[k];
          distinct.variances(n, k) = points.variance.row(originals(n))[k];
        });
      });
  exec_.fence("shoal::peaks::gather_distinct");
  return distinct;
}

void Duplicates::expand(const DensityPeaks& distinct, DensityPeaks& all) const {
  const MacroClusters found = to_host(exec_, distinct);
  const auto copy = [&](const auto& view, const auto& values, const std::vector<int>& places) {
    std::decay_t<decltype(values)> picked;
    for (const int place : places) picked.push_back(values[place]);
    from_vector(exec_, view, picked);
  };
  copy(all.cluster, found.cluster, place_);
  copy(all.outlier, found.outlier, place_);
  copy(all.reach, found.reach, place_);
  copy(all.centres, originals_, found.centres);
  all.centres =
      Kokkos::subview(all.centres, std::pair<std::size_t, std::size_t>(0, found.centres.size()));
  all.tree = found.tree;
}

}  // namespace shoal::detail
