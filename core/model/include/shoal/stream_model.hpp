#pragma once

// This header holds the options and results of PaStream's online phase, as plain host data.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <shoal/absorption_series.hpp>
#include <vector>

namespace shoal {

/// The k-means start takes at least this many rows, unless the stream is flushed sooner.
inline constexpr int least_start_rows = 10'000;

/// After this many half-lives, a row is left with 3% of its weight.
inline constexpr double idle_half_lives = 5;

/// Configures the pyramidal time frame, which keeps fewer snapshots the older they are. Snapshots
/// are taken at numbered ticks, and order i keeps the last alpha^level + 1 ticks that alpha^i
/// divides.
struct SnapshotOptions {
  int alpha = 2;
  int level = 2;
  /// Sets the time between ticks. By default the interval adapts to the stream. It is a power of
  /// alpha that exceeds neither 1/32 of the stream's age, nor about two million rows, nor the time
  /// between calls of flush().
  std::optional<double> interval;

  bool operator==(const SnapshotOptions&) const = default;
};

struct StreamOptions {
  /// At most this many micro-clusters remain after each buffer. The paper calls this cap q.
  int micro_clusters = 1000;
  /// One online step clusters this many rows.
  int buffer = 4096;
  /// A micro-cluster absorbs rows within this many RMS deviations of its centroid.
  double expanding_factor = 1.5;
  /// Two micro-clusters merge if they are within t(Ri + Rj) of each other, where t is this factor
  /// and Ri and Rj are their radii.
  double merging_factor = 0.5;
  /// A micro-cluster expires after this long without a row. The unit is that of the stream's times,
  /// or rows if it has none.
  std::optional<double> expire_after;
  std::uint64_t seed = 1;
  /// If this is set, the stream keeps snapshots, and can answer queries for a window of time.
  std::optional<SnapshotOptions> snapshots;
  /// A row's weight halves each time this much time passes. A micro-cluster then expires after
  /// idle_half_lives without a row. Snapshots keep the weights as they were given.
  std::optional<double> half_life;

  /// Returns how many micro-clusters may exist within a step: the cap, plus room for those that a
  /// buffer adds.
  [[nodiscard]] int capacity() const { return micro_clusters + std::max(micro_clusters, 512); }

  /// Throws InvalidArgument if a value is out of range.
  void validate() const;

  bool operator==(const StreamOptions&) const = default;
};

/// Counts where the rows of a stream went. `rows` always equals the sum of the micro-clusters'
/// counts, plus `expired`, plus `rejected`.
struct StreamCounts {
  /// Counts all rows that were given to the stream.
  std::int64_t rows = 0;
  /// Counts the rows that the k-means start clustered.
  std::int64_t initial = 0;
  /// Counts the later rows that fell within the boundary of their nearest micro-cluster.
  std::int64_t absorbed = 0;
  /// Counts the rows of micro-clusters that have expired.
  std::int64_t expired = 0;
  /// Counts the rows with a NaN, an infinity or a magnitude over max_coordinate, and those whose
  /// weight is not from least_weight to max_weight.
  std::int64_t rejected = 0;
  /// The next micro-cluster gets this id. Ids are never reused.
  std::int64_t next_id = 0;

  /// Returns how many rows were clustered, including those that have since expired.
  [[nodiscard]] std::int64_t points() const { return rows - rejected; }
  /// Returns the share of the points after the k-means start that were absorbed, if there were any.
  [[nodiscard]] std::optional<double> absorption_rate() const {
    if (points() <= initial) return {};
    return static_cast<double>(absorbed) / static_cast<double>(points() - initial);
  }

  bool operator==(const StreamCounts&) const = default;
};

/// Keeps a stream's time. If the rows have no times of their own, a row's time is its number,
/// counted from 1.
struct StreamClock {
  bool timed = false;
  /// In a timed stream, these are the first row's time and the greatest time so far.
  double first = 0;
  double newest = 0;

  [[nodiscard]] double origin() const { return timed ? first : 0; }
  [[nodiscard]] double now(std::int64_t rows) const {
    return timed ? newest : static_cast<double>(rows);
  }

  bool operator==(const StreamClock&) const = default;
};

/// Holds a stream's micro-clusters on the host, in order of id. Matrices are row-major.
struct StreamModel {
  int dims = 0;
  int classes = 0;
  StreamCounts counts;

  std::vector<std::int64_t> id;
  std::vector<double>
      weight;  ///< of its rows; the same as `count`, unless they are weighted or fade
  std::vector<double> centroid;            ///< size() x dims
  std::vector<double> m2;                  ///< size() x dims: sums of squared deviations
  std::vector<double> time_mean;           ///< mean time of arrival
  std::vector<double> time_m2;             ///< sum of squared deviations from time_mean
  std::vector<double> last_time;           ///< time of the newest row
  std::vector<std::int64_t> created;       ///< rows in the stream before the cluster began
  std::vector<std::int64_t> class_counts;  ///< size() x classes
  StreamClock clock;
  AbsorptionSeries absorption;      ///< covers the whole stream, even in the model of a window
  std::vector<std::int64_t> count;  ///< of its rows
  /// If rows have weights of their own, this is their mean over the whole stream.
  std::optional<double> mean_weight;

  [[nodiscard]] std::size_t size() const { return id.size(); }

  /// Returns the sum of squared deviations of all micro-clusters, divided by their weight.
  [[nodiscard]] double pooled_variance() const;

  /// Returns the RMS distance of a micro-cluster's rows from its centroid.
  [[nodiscard]] double radius(std::size_t cluster) const;

  /// Estimates the mean arrival time of a micro-cluster's newest `recent` rows, assuming that its
  /// arrival times are normally distributed.
  [[nodiscard]] double relevance_stamp(std::size_t cluster, std::int64_t recent = 100) const;

  /// Fades weights that have not faded so far, as if they always had. Each micro-cluster's rows are
  /// taken to have come evenly, up to its newest.
  void fade_by_age(double half_life);

  [[nodiscard]] bool shapes_agree() const;

  /// Throws DataError unless the arrays agree in size and the counts add up.
  void validate() const;

  bool operator==(const StreamModel&) const = default;
};

/// Holds a micro-cluster as the paper's clustering feature: the sums (cf1) and sums of squares
/// (cf2) of its coordinates (x) and times (t), and its number of rows.
/// The sums of the coordinates are weighted.
struct ClusterFeature {
  std::vector<double> cf2x, cf1x;
  double cf2t = 0, cf1t = 0;
  std::int64_t n = 0;
};

[[nodiscard]] ClusterFeature cluster_feature(const StreamModel& model, std::size_t cluster);

}  // namespace shoal
