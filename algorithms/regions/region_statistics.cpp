#include "region_statistics.hpp"

#include "clever/whole_data.hpp"
#include "scan/scanner.hpp"

namespace shoal::detail {
namespace {

/// Calls use(object, k, value) for each coordinate of this rank's objects. A place is a unit
/// vector, in the order that Scaling gives it.
void each_coordinate(const PreparedSearch& search, const auto& use) {
  constexpr std::int64_t block_values = 1 << 18;
  const RegionResult& result = search.result;
  const int dims = result.dims();
  const std::int64_t rows = search.points.extent_int(0);
  const std::int64_t block = 1 + block_values / dims;
  for (std::int64_t first = 0; first < rows; first += block) {
    const std::int64_t count = std::min(block, rows - first);
    const std::vector<double> values =
        download(search.exec, row_of(search.points, first), count * dims);
    const Points<double> points = RawRows(values, dims).points<double>();
    for (std::int64_t i = 0; i < count; ++i) {
      if (!result.on_globe()) {
        for (int k = 0; k < dims; ++k) use(first + i, k, points(i, k));
        continue;
      }
      const std::array axes = {result.scaling.sphere->longitude, 2,
                               result.scaling.sphere->latitude};
      for (int k = 0; k < 3; ++k) use(first + i, axes[k], Haversine::embed(points, i, k));
    }
  }
}

Matrix<double> rows_at(const ExecutionSpace& exec, const Matrix<const double>& all,
                       const int* objects, int count) {
  const auto rows = allocate<Matrix<double>>(exec, "shoal::clever::members", count, all.extent(1));
  Kokkos::parallel_for(
      "shoal::clever::members", range(exec, count), KOKKOS_LAMBDA(std::int64_t i) {
        for (int k = 0; k < all.extent_int(1); ++k) rows(i, k) = all(objects[i], k);
      });
  return rows;
}

template <class F>
std::vector<double> describe_alone(F fitness, const FitnessData& data) {
  const std::vector<double> bounds = fitness.prepare(data);
  return fitness.describe(WholeData(static_cast<const Comoments&>(fitness), data, bounds).sums());
}

}  // namespace

void rank_regions(RegionResult& result) {
  const std::vector<int> ranking = result.ranking();
  std::vector<int> rank_of(ranking.size());
  std::vector<Region> ranked;
  for (const int r : ranking) {
    rank_of[r] = static_cast<int>(ranked.size());
    ranked.push_back(result.model.regions[r]);
  }
  result.model.regions = std::move(ranked);
  for (int& region : result.object_regions) region = rank_of[region];
  for (int& region : result.sites.regions) region = rank_of[region];
}

void locate_regions(const PreparedSearch& search, const std::vector<double>& weights) {
  RegionResult& result = search.result;
  if (result.metric == MetricKind::given) return;
  const std::size_t dims = result.scaling.dims();
  const auto term = [&](std::int64_t object, double value) {
    const Region& region = result.model.regions[result.object_regions[object]];
    return value * (weights.empty() ? 1 : weights[object]) / region.weight;
  };
  const auto slot = [&](std::int64_t object, int k) {
    return result.object_regions[object] * dims + k;
  };
  // The sums are in fixed point, with a scale for each, so that they do not depend on the ranks.
  std::vector<double> bounds(result.model.regions.size() * dims);
  each_coordinate(search, [&](std::int64_t i, int k, double value) {
    bounds[slot(i, k)] = std::max(bounds[slot(i, k)], std::abs(term(i, value)));
  });
  result.rows.shards.max(bounds);
  const std::vector<double> scales =
      climb::scales_for(bounds, climb::resolution_for(result.rows.all_objects));
  std::vector<std::int64_t> sums(bounds.size());
  each_coordinate(search, [&](std::int64_t i, int k, double value) {
    sums[slot(i, k)] += std::llrint(term(i, value) * scales[slot(i, k)]);
  });
  result.rows.shards.sum(sums);
  for (std::size_t first = 0; first < sums.size(); first += dims) {
    std::vector<double> mean;
    for (std::size_t k = first; k < first + dims; ++k)
      mean.push_back(static_cast<double>(sums[k]) / scales[k]);
    std::ranges::copy(result.scaling.to_input(mean), std::back_inserter(result.centroids));
  }
}

void restate_statistics(const PreparedSearch& search, const Matrix<const double>& values) {
  RegionResult& result = search.result;
  const FitnessKind kind = result.fitness;
  const bool is_of_means =
      kind == FitnessKind::hotspot && result.hotspot_model == HotspotModel::normal;
  if (!is_of_means && kind != FitnessKind::variance && kind != FitnessKind::correlation &&
      kind != FitnessKind::regression)
    return;
  const ExecutionSpace& exec = search.exec;
  const Communicator ranks(result.rows.shards);
  const std::span<const double> all_weights = search.control.weights;
  const Moments overall =
      climb::moments_of(exec, values, ranks,
                        climb::weights_of(exec, values.extent_int(0), ranks, all_weights))
          .front();
  const ObjectsByGroup by_region(result.object_regions,
                                 static_cast<int>(result.model.regions.size()));
  const Vector<int> order = upload(exec, "shoal::clever::members", by_region.order);
  for (std::size_t r = 0; r < result.model.regions.size(); ++r) {
    const int* const members = order.data() + by_region.starts[r];
    const int count = by_region.starts[r + 1] - by_region.starts[r];
    const Matrix<double> own = rows_at(exec, values, members, count);
    const Matrix<double> weights = rows_at(
        exec,
        Matrix<const double>(all_weights.data(), all_weights.size(), result.is_weighted ? 1 : 0),
        members, count);
    const FitnessData data =
        climb::data_without_distances(exec, count, ranks, {weights.data(), weights.size()});
    std::vector<double>& statistics = result.model.regions[r].statistics;
    if (kind == FitnessKind::correlation) {
      statistics = describe_alone(Correlation(own), data);
    } else if (kind == FitnessKind::regression) {
      statistics = describe_alone(Regression(own), data);
    } else {
      const Moments moments = climb::moments_of(exec, own, ranks, data.weights).front();
      const double variance = moments.m2 / static_cast<double>(moments.count);
      statistics = {moments.mean, is_of_means ? result.baseline : variance};
      if (!is_of_means)
        statistics.push_back(
            overall.m2 > 0 ? variance * static_cast<double>(overall.count) / overall.m2 : 0);
    }
  }
}

}  // namespace shoal::detail
