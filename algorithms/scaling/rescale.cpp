#include "rescale.hpp"

#include <algorithm>

namespace shoal::detail {
namespace {

void rescale_points(std::vector<double>& points, const Scaling& from, const Scaling& to) {
  for (std::size_t i = 0; i < points.size(); ++i) {
    const std::size_t k = i % from.dims();
    points[i] = (points[i] * from.scale[k] + (from.offset[k] - to.offset[k])) / to.scale[k];
  }
}

void rescale_clusters(StreamModel& clusters, const Scaling& from, const Scaling& to) {
  rescale_points(clusters.centroid, from, to);
  for (std::size_t i = 0; i < clusters.m2.size(); ++i) {
    const double ratio = from.scale[i % from.dims()] / to.scale[i % from.dims()];
    clusters.m2[i] = clusters.m2[i] * ratio * ratio;
  }
}

}  // namespace

bool differs_much(const Scaling& now, const Scaling& fitted) {
  constexpr double tolerance = 1.1;
  for (int k = 0; k < now.dims(); ++k) {
    const auto [less, more] = std::minmax(now.scale[k], fitted.scale[k]);
    if (more > tolerance * less) return true;
  }
  return now.method != fitted.method;
}

void rescale(StreamState& state, const Scaling& from, const Scaling& to) {
  rescale_points(state.waiting.values, from, to);
  HistoryState& history = state.history;
  for (StreamModel* clusters : {&state.model, &history.open.clusters, &history.recent}) {
    rescale_clusters(*clusters, from, to);
  }
  for (std::shared_ptr<const Snapshot>& shared : history.snapshots) {
    auto snapshot = std::make_shared<Snapshot>(*shared);
    rescale_clusters(snapshot->clusters, from, to);
    shared = std::move(snapshot);
  }
  // The distances have changed, so every micro-cluster must find its partner again.
  MergeState& merging = state.merging;
  std::ranges::fill(merging.partners, -1);
  merging.seen = 0;
  merging.pooled_variance = state.model.pooled_variance();
}

}  // namespace shoal::detail
