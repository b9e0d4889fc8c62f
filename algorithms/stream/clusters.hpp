#pragma once

// The micro-clusters of the online phase, as they are stored on the device. Each keeps a weight, a
// centroid and a vector m2, which holds the sum of squared deviations in each dimension.

#include <shoal/detail/rows.hpp>
#include <shoal/stream.hpp>

#include "arrivals.hpp"

namespace shoal::detail {

/// The scalar fields of a micro-cluster. A cluster with no rows is dropped at the next merge.
struct ClusterHeader {
  std::int64_t id = 0;
  std::int64_t created = 0;  ///< rows in the stream before its first buffer
  Arrivals arrivals;
  double squares = 0;  ///< the sum of its m2 vector
  int partner = -1;    ///< the best cluster to merge into, or -1 if that must be searched for

  [[nodiscard]] KOKKOS_FUNCTION double weight() const { return arrivals.weight; }
};

/// The rule for a micro-cluster's reach: the distance from its centroid within which it absorbs
/// rows. The reach is `factor` standard deviations.
struct Boundary {
  double factor = 0;
  /// This is the mean squared deviation over all micro-clusters. It is a floor on each cluster's
  /// variance, which a tiny cluster cannot estimate for itself.
  double pooled_variance = 0;

  [[nodiscard]] KOKKOS_FUNCTION double squared(const ClusterHeader& cluster) const {
    const double of_row = cluster.weight() / static_cast<double>(cluster.arrivals.count);
    const double variance = cluster.squares / Kokkos::max(cluster.weight() - of_row, of_row);
    return factor * factor * Kokkos::max(variance, pooled_variance);
  }
};

/// The mean and m2 of a micro-cluster in one pack (SIMD vector) of dimensions.
struct MomentPack {
  Pack<double> mean;
  Pack<double> m2;
};

/// Micro-clusters as kernels see them. It does not own the data.
struct Clusters {
  ClusterHeader* header;
  PaddedRows centroid;
  PaddedRows m2;
  double* reach;  ///< the squared distance within which rows are added
  std::int64_t* class_counts;
  int classes;
  /// If this is not zero, entry i + recent summarises the rows that cluster i took since the last
  /// snapshot.
  int recent;
  std::int64_t* marked_counts;  ///< as in HistoryState; null without snapshots

  [[nodiscard]] KOKKOS_FUNCTION std::int64_t* marks_of(int i) const {
    return marked_counts + std::int64_t{i} * Mark::slots;
  }

  [[nodiscard]] KOKKOS_FUNCTION std::int64_t* classes_of(int i) const {
    return class_counts + std::int64_t{i} * classes;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION MomentPack moments(int i, int k) const {
    return {load<double>(centroid.row(i) + k), load<double>(m2.row(i) + k)};
  }
  KOKKOS_FORCEINLINE_FUNCTION void set_moments(int i, int k, MomentPack values) const {
    store(centroid.row(i) + k, values.mean);
    store(m2.row(i) + k, values.m2);
  }

  /// Empties cluster i, and keeps its centroid.
  KOKKOS_FUNCTION void clear(const Worker& worker, int i, std::int64_t id,
                             std::int64_t created) const {
    clear_entry(worker, i, {id, created});
    if (worker.leads()) reach[i] = 0;
    if (recent == 0) return;
    clear_recent(worker, i);
    worker.each(Mark::slots, [&](int slot) { marks_of(i)[slot] = 0; });
  }

  KOKKOS_FUNCTION void clear_recent(const Worker& worker, int i) const {
    // The centroid is zeroed, because rows that are joined to zero give their own mean exactly.
    for_packs(worker, m2.dims, [&](int k) { store(centroid.row(i + recent) + k, Pack<double>{}); });
    clear_entry(worker, i + recent, {});
  }

 private:
  KOKKOS_FUNCTION void clear_entry(const Worker& worker, int i, const ClusterHeader& empty) const {
    for_packs(worker, m2.dims, [&](int k) { store(m2.row(i) + k, Pack<double>{}); });
    worker.each(classes, [&](int c) { classes_of(i)[c] = 0; });
    if (worker.leads()) header[i] = empty;
  }
};

/// Owns the memory of the micro-clusters. The first count() are in use, in order of id.
class ClusterStorage {
 public:
  /// Selects whether to_model() exports all rows, or only those since the last snapshot.
  enum class ExportedRows { whole, recent, recent_unless_empty };

  ClusterStorage(const ExecutionSpace& exec, int capacity, int dims, bool keeps_recent = false);

  [[nodiscard]] Clusters view() const;
  [[nodiscard]] int capacity() const { return reach_.extent_int(0); }
  [[nodiscard]] int dims() const { return centroid_.rows().dims; }
  [[nodiscard]] int classes() const { return class_counts_.extent_int(1); }
  [[nodiscard]] int count() const { return count_; }
  void set_count(int count) { count_ = count; }

  /// Makes room for at least this many classes, and keeps the counts.
  void reserve_classes(int classes);

  /// Replaces the clusters by those of a model. `partners` may be empty if they are not known.
  void load(const StreamModel& model, const std::vector<int>& partners, Boundary boundary);
  /// Loads each cluster's rows since the last snapshot, and its numbers at the marks.
  void load_recent(const HistoryState& history);
  /// Multiplies the weight of every cluster by `factor`. Its recent rows keep theirs.
  void fade(double factor, Boundary boundary) const;

  /// These wait for the device. The caller must fill in a model's counts and clock.
  [[nodiscard]] std::vector<ClusterHeader> headers() const;
  [[nodiscard]] StreamModel to_model(ExportedRows exported = ExportedRows::whole) const;
  [[nodiscard]] MicroClusters to_micro_clusters(std::optional<double> mean_weight) const;
  [[nodiscard]] std::vector<std::int64_t> marked_counts() const;

 private:
  void upload(const StreamModel& model, const std::vector<int>& partners, int first);

  ExecutionSpace exec_;
  int count_ = 0;
  Vector<ClusterHeader> header_;
  PaddedStorage centroid_;
  PaddedStorage m2_;
  Vector<double> reach_;
  Matrix<std::int64_t> class_counts_;
  Matrix<std::int64_t> marked_counts_;
};

}  // namespace shoal::detail
