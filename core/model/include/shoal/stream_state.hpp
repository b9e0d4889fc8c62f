#pragma once

#include <memory>
#include <shoal/stream_history.hpp>

namespace shoal {

/// When the next snapshot is due.
struct TickSchedule {
  double interval = 0;  ///< zero until the clock has moved
  double next_tick = 0;
  double last_flush = 0;

  bool operator==(const TickSchedule&) const = default;
};

/// What a stream knows of which micro-clusters to merge.
struct MergeState {
  std::vector<int> partners;  ///< by micro-cluster; -1 for none
  int seen = 0;               ///< micro-clusters at the last merge
  bool settled = true;        ///< whether none has been created since
  std::int64_t last_review = 0;
  double pooled_variance = 0;

  bool operator==(const MergeState&) const = default;
};

/// The snapshots, and the makings of the next one.
struct HistoryState {
  /// Oldest first. A snapshot never changes, and no two have the same first_row and end.rows, so
  /// a store need write each only once.
  std::vector<std::shared_ptr<const Snapshot>> snapshots;
  /// The rows after the last cut: those up to the last expiry, and by micro-cluster those since.
  /// `recent` has an entry for each micro-cluster, whose weight may be zero.
  Snapshot open;
  StreamModel recent;
  /// The micro-clusters that were alive when `recent` began, and the index of each one's heir.
  std::vector<std::int64_t> ancestors;
  std::vector<int> heirs;
};

/// Rows that a stream has taken, but not yet clustered.
struct WaitingRows {
  std::vector<double> values;  ///< row-major
  std::vector<int> labels;     ///< one a row
  std::vector<double> times;   ///< one a row, if the stream is timed

  bool operator==(const WaitingRows&) const = default;
};

/// Everything in a stream. With the same options and build, one that is restored from this goes
/// on bit for bit as the original would have.
struct StreamState {
  /// Its counts leave out the waiting rows.
  StreamModel model;
  MergeState merging;
  TickSchedule schedule;
  HistoryState history;  ///< empty unless the options ask for snapshots
  WaitingRows waiting;

  /// Throws DataError unless the parts fit each other and the options.
  void validate(const StreamOptions& options) const;
};

}  // namespace shoal
