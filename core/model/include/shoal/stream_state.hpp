#pragma once

// This header holds the full state of a Stream as plain host data, which is what a checkpoint
// stores.

#include <memory>
#include <shoal/stream_history.hpp>

namespace shoal {

/// Says when the next snapshot is due.
struct TickSchedule {
  double interval = 0;  ///< zero until the clock has moved
  double next_tick = 0;
  double last_flush = 0;

  bool operator==(const TickSchedule&) const = default;
};

/// Holds what a stream remembers between steps in order to choose which micro-clusters to merge.
struct MergeState {
  std::vector<int> partners;  ///< each micro-cluster's merge partner, or -1 for none
  int seen = 0;               ///< the number of micro-clusters at the last merge
  bool settled = true;        ///< whether no micro-cluster has been created since then
  /// The stream had this many rows when it last searched for all partners afresh.
  std::int64_t last_review = 0;
  /// This is the mean squared deviation over all micro-clusters, and a floor on each one's
  /// variance.
  double pooled_variance = 0;

  bool operator==(const MergeState&) const = default;
};

/// Holds the finished snapshots, and the rows that will make up the next one.
struct HistoryState {
  /// The oldest comes first. A snapshot never changes, and no two have the same first_row and
  /// end.rows, so a store needs to write each only once.
  std::vector<std::shared_ptr<const Snapshot>> snapshots;
  /// These two hold the rows after the last cut. `open` has those up to the last expiry, and
  /// `recent` has those since. `recent` has an entry for each micro-cluster, whose weight may be
  /// zero.
  Snapshot open;
  StreamModel recent;
  /// `ancestors` lists the ids of the micro-clusters that were alive when `recent` began. `heirs`
  /// gives, for each of them, the index of the micro-cluster that now holds its rows.
  std::vector<std::int64_t> ancestors;
  std::vector<int> heirs;
  std::vector<Mark> marks;  ///< the oldest first
  /// For each micro-cluster, its number of rows at the mark in each slot. It may be empty if there
  /// are no marks.
  std::vector<std::int64_t> marked_counts;
};

/// Holds the rows that a stream has taken, but has not yet clustered.
struct WaitingRows {
  std::vector<double> values;   ///< row-major
  std::vector<int> labels;      ///< one for each row
  std::vector<double> times;    ///< one for each row, if the stream is timed
  std::vector<double> weights;  ///< one for each row, if the stream is weighted

  bool operator==(const WaitingRows&) const = default;
};

/// Holds everything in a stream. With the same options and build, a stream that is restored from
/// this goes on bit for bit as the original would have.
struct StreamState {
  /// The model's counts leave out the waiting rows.
  StreamModel model;
  MergeState merging;
  TickSchedule schedule;
  HistoryState history;  ///< empty unless the options ask for snapshots
  WaitingRows waiting;

  /// Throws DataError unless the parts fit each other and the options.
  void validate(const StreamOptions& options) const;
};

}  // namespace shoal
