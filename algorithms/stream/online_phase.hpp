#pragma once

#include "absorber.hpp"
#include "history.hpp"
#include "merger.hpp"
#include "placements.hpp"
#include "seeder.hpp"

namespace shoal::detail {

/// Consecutive rows of a stream.
template <class T>
struct Input {
  Points<T> points;
  const int* labels;  ///< on the device; null for none
  /// On the device and on the host; null if the stream is not timed.
  const double* times;
  const double* host_times;
  const double* weights = nullptr;  ///< on the device; null if all are 1

  [[nodiscard]] Input slice(std::int64_t first, std::int64_t count) const {
    const auto from = [&](const auto* all) { return all == nullptr ? all : all + first; };
    return {points.slice(first, count), from(labels), from(times), from(host_times), from(weights)};
  }
};

/// Runs PaStream's online phase, one buffer of rows in each step. A step absorbs rows into their
/// nearest micro-clusters, starts new clusters for the leftovers, expires idle clusters, and
/// merges. The first step runs k-means instead.
///
/// The rows and the micro-clusters stay on the device. The host reads back a few counts, and
/// decides from them which stages a buffer needs.
class OnlinePhase {
 public:
  /// There is memory for `capacity` micro-clusters. That must be options.capacity(), or else no
  /// less than the number of rows that the stream has at the end of any step. No result depends on
  /// it. Throws an Error if that is more memory than there is.
  OnlinePhase(const ExecutionSpace& exec, int dims, const StreamOptions& options, int capacity);

  [[nodiscard]] int capacity() const { return clusters_.capacity(); }

  /// Each of these restores the state of a newly constructed phase.
  void load(const StreamModel& model);
  void load(const StreamState& state);

  /// These return the size of the next step, and the greatest size of any step.
  [[nodiscard]] int step_rows() const;
  [[nodiscard]] int max_step_rows() const;

  /// Returns the time of the next snapshot, which must be taken before any later row.
  [[nodiscard]] double next_tick() const {
    return history_ && counts_.rows > 0 ? history_->ticks().schedule().next_tick : infinity<double>;
  }
  void take_snapshot(double next_time);

  /// Clusters up to step_rows() rows, each of which is contiguous in memory. Ranks that share a
  /// step each give their own rows, and arrive at the same micro-clusters. The first step cannot be
  /// shared.
  template <class T>
  void step(const Input<T>& input, const RankShare& rank_share);

  /// Runs the merges that new clusters are waiting for. Steps put those off while there is room.
  void flush();
  /// Tells whether a merge has run since the last cluster was created.
  [[nodiscard]] bool settled() const { return settled_; }

  void observe(std::function<void(const Placements&)> observer) {
    placements_.set(std::move(observer));
  }
  void reserve_classes(int classes) { clusters_.reserve_classes(classes); }
  /// Makes the steps from now on heed the weights of their rows.
  void expect_weights() { mean_weight_ = mean_weight_.value_or(1); }
  [[nodiscard]] bool is_weighted() const { return mean_weight_.has_value(); }

  [[nodiscard]] const StreamCounts& counts() const { return counts_; }
  [[nodiscard]] const StreamClock& clock() const { return clock_; }
  [[nodiscard]] MicroClusters micro_clusters() const {
    return clusters_.to_micro_clusters(mean_weight_);
  }
  [[nodiscard]] StreamModel model() const;
  [[nodiscard]] StreamState state() const;
  [[nodiscard]] Window window(const WindowOptions& options) const;

 private:
  template <class T>
  StepRows<T> advance_clock(const Input<T>& input, const RankShare& rank_share);
  template <class T>
  void find_nearest(const StepRows<T>& step);
  template <class T>
  StepRows<T> absorb(const StepRows<T>& step, int mark);
  template <class T>
  void create(const StepRows<T>& leftovers, int seed_all_up_to, SeedingPlan plan);
  template <class T>
  void place(const StepRows<T>& leftovers);
  template <class T>
  void start_by_k_means(const StepRows<T>& rows);
  template <class T>
  void begin_history(const Input<T>& input);
  void fade(double since) const;
  void expire(double since);
  void merge_if_due();
  void merge(MergeQuota quota);
  [[nodiscard]] SeedingPlan running_plan(int rows) const;
  [[nodiscard]] MergeQuota running_quota() const;
  [[nodiscard]] double now() const { return clock_.now(counts_.rows); }
  void load_clusters(const StreamModel& model, const MergeState& merging);

  ExecutionSpace exec_;
  StreamOptions options_;
  StreamCounts counts_;
  StreamClock clock_;
  AbsorptionSeries absorption_;
  Boundary boundary_;
  std::optional<double> mean_weight_;
  std::int64_t last_review_ = 0;  ///< the row count at the last search for all partners
  bool has_empty_clusters_ = false;
  bool settled_ = true;

  ClusterStorage clusters_;
  CentreSearch search_;
  Absorber absorber_;
  Seeder seeder_;
  Merger merger_;
  Mailbox<std::int64_t> expired_;
  PlacementReport placements_;
  std::optional<History> history_;
};

}  // namespace shoal::detail
