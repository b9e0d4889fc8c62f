#pragma once

#include "absorber.hpp"
#include "merger.hpp"
#include "seeder.hpp"

namespace shoal::detail {

/// PaStream's online phase, a buffer at a time. The rows and the micro-clusters stay on the
/// device; the host learns a few counts, and decides which steps a buffer needs.
class OnlinePhase {
 public:
  OnlinePhase(const ExecutionSpace& exec, int dims, const StreamOptions& options);

  /// These two give a new phase its state: from a model, or from a phase with the same options.
  void load(const StreamModel& model);
  void copy_from(const OnlinePhase& other);

  /// The rows that the next step wants, and the most that any step does.
  [[nodiscard]] int step_rows() const;
  [[nodiscard]] int max_step_rows() const;

  /// Takes up to step_rows() rows, whose coordinates are adjacent.
  template <class T>
  void step(Points<T> points, const int* labels);

  /// Merges are put off while there is room. This does those that new clusters are waiting for.
  void settle();
  [[nodiscard]] bool settled() const { return settled_; }

  [[nodiscard]] ClusterStorage& clusters() { return clusters_; }
  [[nodiscard]] const ClusterStorage& clusters() const { return clusters_; }
  [[nodiscard]] const StreamCounts& counts() const { return counts_; }

 private:
  template <class T>
  void find_nearest(const Batch<T>& batch);
  template <class T>
  Batch<T> absorb(const Batch<T>& batch);
  template <class T>
  void create(const Batch<T>& leftovers, int seeding_rounds);
  template <class T>
  void place(const Batch<T>& leftovers);
  template <class T>
  void start_by_k_means(const Batch<T>& rows);
  void expire();
  void merge_if_due();
  void merge(Quota quota);
  [[nodiscard]] Quota running_quota() const;

  ExecutionSpace exec_;
  StreamOptions options_;
  Communicator communicator_;
  StreamCounts counts_;
  Boundary boundary_;
  std::int64_t last_review_ = 0;  ///< when every partner was last searched for
  bool has_empty_clusters_ = false;
  bool settled_ = true;
  bool screen_is_current_ = false;

  ClusterStorage clusters_;
  CentreSearch search_;
  Absorber absorber_;
  Seeder seeder_;
  Merger merger_;
  Mailbox<std::int64_t> expired_;
};

}  // namespace shoal::detail
