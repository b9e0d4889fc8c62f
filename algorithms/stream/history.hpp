#pragma once

#include <span>

#include "clusters.hpp"
#include "pyramid.hpp"
#include "ticks.hpp"

namespace shoal::detail {

/// The rows of the k-means start on the host. They are clustered all at once, and only then dealt
/// among the snapshots.
struct StartRows {
  int dims;
  std::vector<double> values;
  std::vector<int> labels;   ///< empty for none
  std::vector<int> cluster;  ///< -1 for a rejected row
  std::vector<double> times;
};

/// Makes snapshots of the rows that micro-clusters took recently, and keeps them in a pyramid.
class History {
 public:
  History(const ExecutionSpace& exec, const StreamOptions& options, int capacity);

  /// Begins after the rows of a model, which a window that reaches them counts as missing.
  void begin(const ClusterStorage& storage, const StreamModel& model);
  /// Begins with the rows of the k-means start.
  void begin(const ClusterStorage& storage, const StartRows& rows, double origin,
             std::int64_t next_id);

  [[nodiscard]] Ticks& ticks() { return ticks_; }
  [[nodiscard]] const Ticks& ticks() const { return ticks_; }

  /// For merges to keep up to date.
  [[nodiscard]] std::span<int> heirs() const { return {heirs_.data(), ancestors_.size()}; }

  /// Saves the recent rows of clusters that have just been emptied, before a merge drops them.
  void save_expired(const ClusterStorage& storage);

  void cut(const ClusterStorage& storage, const Cut& cut, std::int64_t next_id);

  [[nodiscard]] Window window(const ClusterStorage& storage, const WindowOptions& options,
                              double origin, double now) const;

  [[nodiscard]] HistoryState state(const ClusterStorage& storage) const;
  void load(const StreamState& state, ClusterStorage& storage);

 private:
  [[nodiscard]] Snapshot since_last_cut(const ClusterStorage& storage,
                                        const std::vector<ClusterHeader>& headers) const;
  void restart(const ClusterStorage& storage, const std::vector<ClusterHeader>& headers);

  ExecutionSpace exec_;
  StreamOptions options_;
  Ticks ticks_;
  Pyramid pyramid_;
  Snapshot open_;
  std::vector<std::int64_t> ancestors_;
  Vector<int> heirs_;
};

}  // namespace shoal::detail
