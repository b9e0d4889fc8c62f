#pragma once

// What a StreamClusterer starts from, and what it can be restored from, as plain host data.

#include <shoal/cluster_memory.hpp>
#include <shoal/fingerprint.hpp>
#include <shoal/geometry.hpp>
#include <shoal/host_rows.hpp>
#include <shoal/macro_clusters.hpp>
#include <shoal/row_order.hpp>
#include <shoal/scaling.hpp>
#include <shoal/stream_state.hpp>
#include <shoal/time_guard.hpp>

namespace shoal {

/// The options of `shoal stream`, under the same names. One that is not given takes its default, or
/// the value of the stream that is being resumed. StreamOptions and SnapshotOptions describe those
/// of the online phase.
struct StreamClustererOptions {
  /// The default is `automatic`.
  std::optional<Normalization> normalize;
  /// Euclidean, cosine or haversine. The last is the default for columns named latitude and
  /// longitude.
  std::optional<MetricKind> metric;
  std::optional<int> micro_clusters;
  /// With several ranks, the default is rows_of_a_rank for each.
  std::optional<int> buffer;
  std::optional<double> expanding_factor;
  std::optional<double> merging_factor;
  /// These three are in the units of the times, or in rows if there are none.
  std::optional<double> max_lateness;
  std::optional<double> expire_after;
  std::optional<double> snapshot_every;
  std::optional<int> alpha;
  std::optional<int> level;
  std::optional<std::uint64_t> seed;
  /// Skips late rows, places that are off the globe and negative weights, and allows any share of
  /// missing values.
  bool skip_bad_rows = false;
  /// These two are in the units of the times too. A resumed stream may add or change them.
  std::optional<double> half_life;
  std::optional<double> track_every;
  /// StreamClusterer::watch() flags about this share of ordinary rows.
  double alarm_rate = 0.001;
  /// Says how watching and tracking choose their clusters.
  PeaksOptions live_peaks;

  /// Returns the options of the online phase for a new stream on this many ranks. Throws
  /// InvalidArgument if one is out of range.
  [[nodiscard]] StreamOptions for_new_stream(int ranks) const;
};

/// Says what became of a stream's rows on their way to the online phase.
struct InputRecord {
  std::int64_t rows = 0;  ///< skipped ones included
  std::int64_t skipped_rows = 0;
  bool skip_bad_rows = false;
  /// Whether there were over max_classes distinct labels. The later ones count as no label.
  bool classes_overflowed = false;
  TimeGuard guard;
  /// If the last run ended at an error, this is a hash of its options for reading, and otherwise 0.
  std::uint64_t failed_attempt = 0;
};

/// Says what a stream has taken from one file or pipe.
struct TakenFile {
  std::string path;       ///< relative to the result folder, or "-" for a pipe
  std::string object;     ///< within an HDF5 file
  std::int64_t rows = 0;  ///< from its start, skipped ones included
  /// Of those rows, without the ones that could not be read. A store of format 1 has only its
  /// digest.
  Fingerprint print;
  std::int64_t skipped_at_end = 0;  ///< of `rows`, after the last one in `print`
  bool ends_in_line = false;        ///< whether the last line that was read had no line break
  /// These of the stream's pending rows come next in this input.
  std::int64_t first_pending = 0;
  std::int64_t pending_rows = 0;
};

/// A value that lay outside the range of the scaling.
struct FarValue {
  std::int64_t row = 0;
  int column = 0;
  double value = 0;
};

/// Says how far a source of rows has come through its inputs.
struct SourcePosition {
  InputRecord input;
  std::vector<std::string> classes;
  std::vector<TakenFile> files;
  HostRows pending;  ///< as in ClustererState
};

/// Everything in a StreamClusterer, and so all that a checkpoint holds.
struct ClustererState {
  Schema schema;
  Scaling scaling;
  ScalingSource scaling_source = ScalingSource::none;
  /// False if the scaling is chosen automatically.
  bool scaling_chosen = false;
  std::int64_t far_rows = 0;         ///< far outside the range that the scaling was fitted to
  std::vector<FarValue> far_values;  ///< the latest, which may call for another scaling
  StreamOptions stream_options;
  InputRecord input;
  /// A resumed run passes over these rows of its files.
  std::vector<TakenFile> files;
  StreamState stream;
  /// The last rows that were read, if later ones may yet change what becomes of them: their times
  /// have leapt ahead, or the last is an unfinished line. `input` does not count them yet. A result
  /// takes them as if the input ended here, and a resumed stream judges them afresh.
  HostRows pending;
  ClusterMemory memory;
  PeaksOptions live_peaks;  ///< those of the run that has saved it

  /// Tells whether the scaling is fitted again as more rows come.
  [[nodiscard]] bool scaling_follows_rows() const {
    return scaling_source != ScalingSource::input && scaling_source != ScalingSource::ranges &&
           !(scaling_chosen && scaling.method == Normalization::none);
  }
  /// Returns the number of input rows so far, skipped and pending ones included.
  [[nodiscard]] std::int64_t rows() const { return input.rows + pending.size(schema.row_width()); }

  /// Returns the options that carry this stream on as it was.
  [[nodiscard]] StreamClustererOptions options() const;

  /// Throws an Error unless the schema, the scaling and the options fit the micro-clusters.
  void validate() const;
};

/// All that it takes to start or to resume a StreamClusterer.
struct StreamSetup {
  Schema schema;
  StreamClustererOptions options;
  std::optional<ClustererState> earlier;
  /// Only rows that a source in io/ has filtered and merged can come by time.
  RowOrder order = RowOrder::by_rank;

  /// These return what is in force. They throw InvalidArgument if an option is out of range, or
  /// contradicts the earlier stream.
  [[nodiscard]] StreamOptions stream_options(int ranks) const;
  /// This one maps places or directions, but scales nothing.
  [[nodiscard]] Scaling geometry(const Diagnostics& diagnostics) const;
  [[nodiscard]] Normalization normalization() const;
  [[nodiscard]] InputRecord input() const;
  [[nodiscard]] ClusterMemory memory() const;
};

/// Returns the options that a stream with this online phase and this scaling has in force.
[[nodiscard]] StreamClustererOptions options_in_force(StreamOptions online, const Scaling& scaling);

/// Throws InvalidArgument to say that a resumed stream must keep what it has for that option.
[[noreturn]] void fail_to_change(const std::string& what, const std::string& earlier);

}  // namespace shoal
