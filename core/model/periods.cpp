#include <shoal/periods.hpp>

namespace shoal {

void TrackHistory::add(const Period& period) {
  constexpr std::int64_t most_periods = 256;
  constexpr std::size_t most_points = 8192;
  constexpr std::ptrdiff_t most_events = 500;
  point_count += std::ssize(period.clusters);
  event_count += std::ssize(period.events);
  events.insert(events.end(), period.events.begin(), period.events.end());
  if (std::ssize(events) > most_events) events.erase(events.begin(), events.end() - most_events);
  if (periods++ % stride != 0) return;

  for (const TrackPoint& point : period.clusters)
    points.push_back({point.time, point.cluster, point.weight});
  if (periods <= most_periods * stride && (points.size() <= most_points || periods <= stride))
    return;
  stride *= 2;
  std::vector<TrackPoint> kept;
  bool keeps = true;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (i > 0 && points[i].time != points[i - 1].time) keeps = !keeps;
    if (keeps) kept.push_back(points[i]);
  }
  points = std::move(kept);
}

}  // namespace shoal
