#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <shoal/absorption_series.hpp>
#include <vector>

namespace shoal {

/// The pyramidal time frame: order i keeps the last alpha^level + 1 ticks that alpha^i divides.
struct SnapshotOptions {
  int alpha = 2;
  int level = 2;
  /// The time between ticks. Without it, the interval follows the stream: a power of alpha that is
  /// at most 1/32 of its age, about two million rows, and the time between calls of flush().
  std::optional<double> interval;

  bool operator==(const SnapshotOptions&) const = default;
};

struct StreamOptions {
  /// The cap q: no more micro-clusters than this outlive a buffer.
  int micro_clusters = 1000;
  /// Rows in one online step.
  int buffer = 4096;
  /// A micro-cluster absorbs rows within this many RMS deviations of its centroid.
  double expanding_factor = 1.5;
  /// t of the rule "merge within t(Ri + Rj)".
  double merging_factor = 0.5;
  /// A micro-cluster expires after this long without a row: in rows, or in the stream's own times.
  std::optional<double> expire_after;
  std::uint64_t seed = 1;
  /// With these, the stream keeps snapshots, and can answer for a window of time.
  std::optional<SnapshotOptions> snapshots;

  /// The most micro-clusters within a step: the cap, and room for those that a buffer adds.
  [[nodiscard]] int capacity() const { return micro_clusters + std::max(micro_clusters, 512); }

  /// Throws InvalidArgument if a value is out of range.
  void validate() const;
};

/// Where the rows of a stream went: rows = sum of weights + expired + rejected.
struct StreamCounts {
  /// Rows given to the stream.
  std::int64_t rows = 0;
  /// Rows that the k-means start clustered.
  std::int64_t initial = 0;
  /// Later rows that fell within the boundary of their nearest micro-cluster.
  std::int64_t absorbed = 0;
  /// Rows of micro-clusters that expired.
  std::int64_t expired = 0;
  /// Rows with a NaN, an infinity or a magnitude over max_coordinate.
  std::int64_t rejected = 0;
  /// The id of the next micro-cluster. Ids are never reused.
  std::int64_t next_id = 0;

  /// Rows that were clustered: the sum of the weights, and those that expired.
  [[nodiscard]] std::int64_t points() const { return rows - rejected; }
  /// The share of the points after the k-means start that were absorbed, if there were any.
  [[nodiscard]] std::optional<double> absorption_rate() const {
    if (points() <= initial) return {};
    return static_cast<double>(absorbed) / static_cast<double>(points() - initial);
  }

  bool operator==(const StreamCounts&) const = default;
};

/// Rows with no times of their own are timed by their number, from 1.
struct StreamClock {
  bool timed = false;
  /// If timed: the first row's time, and the greatest so far.
  double first = 0;
  double newest = 0;

  [[nodiscard]] double origin() const { return timed ? first : 0; }
  [[nodiscard]] double now(std::int64_t rows) const {
    return timed ? newest : static_cast<double>(rows);
  }

  bool operator==(const StreamClock&) const = default;
};

/// A stream's micro-clusters on the host, in order of id. Matrices are row-major.
struct StreamModel {
  int dims = 0;
  int classes = 0;
  StreamCounts counts;

  std::vector<std::int64_t> id;
  std::vector<std::int64_t> weight;
  std::vector<double> centroid;            ///< size() x dims
  std::vector<double> m2;                  ///< size() x dims: sums of squared deviations
  std::vector<double> time_mean;           ///< mean time of arrival
  std::vector<double> time_m2;             ///< sum of squared deviations from time_mean
  std::vector<double> last_time;           ///< time of the newest row
  std::vector<std::int64_t> created;       ///< rows in the stream before the cluster began
  std::vector<std::int64_t> class_counts;  ///< size() x classes
  StreamClock clock;
  AbsorptionSeries absorption;  ///< of the whole stream, also in a window

  [[nodiscard]] std::size_t size() const { return id.size(); }

  /// The RMS distance of a micro-cluster's rows from its centroid.
  [[nodiscard]] double radius(std::size_t cluster) const;

  /// When the newest `recent` rows arrived, on average, under a normal model of arrival times.
  [[nodiscard]] double relevance_stamp(std::size_t cluster, std::int64_t recent = 100) const;

  [[nodiscard]] bool shapes_agree() const;

  /// Throws DataError unless the arrays agree in size and the counts add up.
  void validate() const;

  bool operator==(const StreamModel&) const = default;
};

/// The paper's clustering feature: plain sums and sums of squares.
struct ClusterFeature {
  std::vector<double> cf2x, cf1x;
  double cf2t = 0, cf1t = 0;
  std::int64_t n = 0;
};

[[nodiscard]] ClusterFeature cluster_feature(const StreamModel& model, std::size_t cluster);

}  // namespace shoal
