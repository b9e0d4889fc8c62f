#pragma once

// Connects the online phase to its snapshots. A snapshot summarises, by micro-cluster, the rows
// between two cuts of the stream, so that a past window of time can be clustered later.

#include <span>

#include "marks.hpp"
#include "pyramid.hpp"
#include "ticks.hpp"

namespace shoal::detail {

/// A host copy of the rows of the k-means start. They are clustered all at once, and only then
/// divided among the snapshots.
struct StartRows {
  int dims;
  std::vector<double> values;
  std::vector<int> labels;   ///< empty for none
  std::vector<int> cluster;  ///< -1 for a rejected row
  std::vector<double> times;
  std::vector<double> weights;  ///< empty if all are 1
};

/// Makes snapshots of the rows that micro-clusters took recently, and keeps them in a pyramid.
class History {
 public:
  History(const ExecutionSpace& exec, const StreamOptions& options, int capacity);

  /// Starts the history after the rows of a loaded model. Those rows are in no snapshot, so a
  /// window that reaches back to them counts them as missing.
  void begin(const ClusterStorage& storage, const StreamModel& model);
  /// Starts the history with the rows of the k-means start.
  void begin(const ClusterStorage& storage, const StartRows& rows, double origin,
             std::int64_t next_id);

  [[nodiscard]] Marks& marks() { return marks_; }
  [[nodiscard]] Ticks& ticks() { return ticks_; }
  [[nodiscard]] const Ticks& ticks() const { return ticks_; }

  /// Returns the heirs, which merges must keep up to date. An ancestor is a cluster that existed
  /// when the recent rows were last cleared, and its heir is the index of the cluster that now
  /// holds its rows, or -1.
  [[nodiscard]] std::span<int> heirs() const { return {heirs_.data(), ancestors_.size()}; }

  /// Saves the recent rows of clusters that have just been emptied, before a merge drops them.
  void save_expired(const ClusterStorage& storage);

  /// Ends the current snapshot at `cut`, adds it to the pyramid, and starts the next.
  void cut(const ClusterStorage& storage, const Cut& cut, std::int64_t next_id);

  [[nodiscard]] Window window(const ClusterStorage& storage, const WindowOptions& options,
                              double origin, double now) const;

  [[nodiscard]] HistoryState state(const ClusterStorage& storage) const;
  void load(const StreamState& state, ClusterStorage& storage);

 private:
  [[nodiscard]] Snapshot since_last_cut(const ClusterStorage& storage,
                                        const std::vector<ClusterHeader>& headers) const;
  /// Clears the recent rows on the device, and makes the current clusters the ancestors.
  void restart(const ClusterStorage& storage, const std::vector<ClusterHeader>& headers);

  ExecutionSpace exec_;
  StreamOptions options_;
  Ticks ticks_;
  Pyramid pyramid_;
  Marks marks_;
  Snapshot open_;  ///< the part of the current snapshot that is already on the host
  std::vector<std::int64_t> ancestors_;  ///< cluster ids
  Vector<int> heirs_;
};

}  // namespace shoal::detail
