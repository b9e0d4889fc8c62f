#include "recent_clusters.hpp"

#include <shoal/cluster_totals.hpp>

#include "results.hpp"

namespace shoal::detail {
namespace {

/// Returns the share of the variance of the rows' times that their micro-clusters explain. It is
/// adjusted for their number, and so is about 0 unless a row's place tells its time.
double share_of_time_explained(const StreamModel& micro) {
  Moments all;
  double within = 0;
  for (std::size_t i = 0; i < micro.size(); ++i) {
    all.join({micro.count[i], 0, 0, micro.time_mean[i], micro.time_m2[i]});
    within += micro.time_m2[i];
  }
  const auto rows = static_cast<double>(all.count);
  const double spare = rows - static_cast<double>(micro.size());
  return all.m2 > 0 && spare > rows / 4 ? 1 - within / spare / (all.m2 / rows) : 0;
}

/// Tells whether a cluster that would have had many rows since that time has had none.
bool has_silent_cluster(const StreamResult& result, double since, double share) {
  constexpr double many_rows = 30;
  const ClusterTotals totals = cluster_totals(result.micro, result.macro);
  std::vector<double> expected;
  for (const std::int64_t rows : totals.rows) expected.push_back(static_cast<double>(rows) * share);
  for (std::size_t i = 0; i < result.micro.size(); ++i) {
    if (result.micro.last_time[i] > since && result.macro.outlier[i] == 0)
      expected[result.macro.cluster[i]] = 0;
  }
  return std::ranges::max(expected) >= many_rows;
}

}  // namespace

std::optional<RecentClusters> recent_clusters(const ExecutionSpace& exec, const Stream& stream,
                                              const StreamResult& result) try {
  constexpr double least_rows = 250;
  constexpr double much_explained = 0.25;
  const StreamModel& micro = result.micro;
  const auto all = static_cast<double>(micro.counts.rows);
  const double rows = std::min<double>(all / 8, StreamOptions{}.buffer);
  const double now = micro.clock.now(micro.counts.rows);
  const double horizon = (now - micro.clock.origin()) * rows / all;
  if (result.stream_options.half_life || rows < least_rows || !(horizon > 0)) return {};
  if (share_of_time_explained(micro) < much_explained &&
      !has_silent_cluster(result, now - horizon, rows / all))
    return {};
  const Window window = stream.window({horizon});
  if (static_cast<double>(window.points) < least_rows) return {};
  return RecentClusters{
      window.points,
      static_cast<int>(group_micro_clusters(exec, window.clusters, {}).clusters.centres.size())};
} catch (const DataError&) {
  // No row of that window could be used.
  return {};
}

}  // namespace shoal::detail
