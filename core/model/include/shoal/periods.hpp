#pragma once

// What tracking says about a stream. It finds the clusters of each *period* of time by themselves,
// and follows them from one period to the next.

#include <cstdint>
#include <shoal/enum_names.hpp>
#include <vector>

namespace shoal {

enum class EventKind : std::uint8_t { birth, death, split, merge };

constexpr auto names_of(EventKind /*any*/) {
  using enum EventKind;
  return std::to_array<EnumName<EventKind>>(
      {{birth, "birth"}, {death, "death"}, {split, "split"}, {merge, "merge"}});
}

struct ClusterEvent {
  double time = 0;  ///< the end of the period in which it was seen
  EventKind kind = EventKind::birth;
  int cluster = 0;  ///< the one that begins or ends
  int other = -1;   ///< the one that it splits from or merges into

  bool operator==(const ClusterEvent&) const = default;
};

/// Describes the rows that a cluster took in one period.
struct TrackPoint {
  double time = 0;  ///< the end of the period
  int cluster = 0;
  double weight = 0;
  std::vector<double> centroid;  ///< in the input's units

  bool operator==(const TrackPoint&) const = default;
};

struct Period {
  std::vector<TrackPoint> clusters;  ///< in order of id
  std::vector<ClusterEvent> events;

  bool operator==(const Period&) const = default;
};

/// A bounded outline of all periods so far, for a report.
struct TrackHistory {
  std::int64_t periods = 0;
  std::int64_t point_count = 0;
  std::int64_t event_count = 0;
  /// The clusters of every stride-th period, without their centroids.
  std::int64_t stride = 1;
  std::vector<TrackPoint> points;
  std::vector<ClusterEvent> events;  ///< the latest

  void add(const Period& period);

  bool operator==(const TrackHistory&) const = default;
};

}  // namespace shoal
