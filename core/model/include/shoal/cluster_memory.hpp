#pragma once

// What a stream remembers of its clusters, so that their ids last. All clouds here are unscaled,
// and so outlast a change of the scaling. Their weights are shares of all rows at their time.

#include <shoal/cloud.hpp>
#include <shoal/periods.hpp>

namespace shoal {

struct StreamResult;

/// A cluster whose id a result has shown, or a place where its track once was.
struct KnownCluster {
  enum class Standing : std::uint8_t {
    current,  ///< it was in the last result
    absent,
    ended  ///< its track has died, merged or split there
  };

  int id = 0;
  Cloud cloud;
  Standing standing = Standing::current;

  bool operator==(const KnownCluster&) const = default;
};

constexpr auto names_of(KnownCluster::Standing /*any*/) {
  using enum KnownCluster::Standing;
  return std::to_array<EnumName<KnownCluster::Standing>>(
      {{current, "current"}, {absent, "absent"}, {ended, "ended"}});
}

/// A cluster that is being followed from period to period.
struct Track {
  int id = 0;
  Cloud cloud;       ///< its rows in the last period that had any
  Cloud baseline;    ///< its rows at its last event
  double share = 0;  ///< its usual share of a period's weight
  /// These log-likelihood ratios add up over periods that are too short to settle an event.
  double death_evidence = 0;
  double split_evidence = 0;
  double merge_evidence = 0;
  /// Whether a cluster started beside it within the last period, which therefore changed nothing.
  bool is_waiting = false;

  bool operator==(const Track&) const = default;
};

/// Holds a sample of the rows of the period that is under way.
struct PeriodSample {
  std::optional<double> end;  ///< of the period; it is set at the first row
  std::int64_t rows = 0;      ///< in the period so far
  int halvings = 0;           ///< of the share of rows that is kept
  Cloud cloud;                ///< with the weights as they were given
  std::vector<double> times;
  std::vector<std::int64_t> numbers;  ///< in the stream

  bool operator==(const PeriodSample&) const = default;
};

struct ClusterMemory {
  int next_id = 0;
  std::vector<KnownCluster> known;  ///< the one that was seen last comes last
  std::int64_t known_at = 0;        ///< the number of rows in the last result

  std::optional<double> track_every;
  PeriodSample sample;
  std::vector<Track> tracks;
  TrackHistory history;

  /// Has later results give the clusters of this one the same ids.
  void remember(const StreamResult& result);
  /// Notes a cluster. Only a bounded number of those that are not current are kept.
  void know(const KnownCluster& cluster);

  /// Throws DataError unless all parts fit points of that many coordinates.
  void validate(int dims) const;

  bool operator==(const ClusterMemory&) const = default;
};

}  // namespace shoal
