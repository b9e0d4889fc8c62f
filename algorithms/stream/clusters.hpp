#pragma once

#include <shoal/detail/rows.hpp>
#include <shoal/stream.hpp>

namespace shoal::detail {

/// Count, mean and sum of squared deviations of the times at which a cluster's rows arrived.
struct Arrivals {
  std::int64_t count = 0;
  double mean = 0;
  double m2 = 0;
  double last = 0;

  KOKKOS_FUNCTION void join(const Arrivals& other) {
    const double share =
        static_cast<double>(other.count) / static_cast<double>(count + other.count);
    const double step = other.mean - mean;
    m2 += other.m2 + step * step * static_cast<double>(count) * share;
    mean += step * share;
    last = Kokkos::max(last, other.last);
    count += other.count;
  }
};

/// All of a micro-cluster but its vectors. One with no rows is dropped at the next merge.
struct ClusterHeader {
  std::int64_t id = 0;
  std::int64_t created = 0;  ///< rows in the stream before its first buffer
  Arrivals arrivals;
  double squares = 0;  ///< the sum of its m2 vector
  int partner = -1;    ///< the best cluster to merge into, or -1 if that must be searched for

  [[nodiscard]] KOKKOS_FUNCTION double weight() const {
    return static_cast<double>(arrivals.count);
  }
};

/// How far from its centroid a micro-cluster absorbs.
struct Boundary {
  double factor = 0;
  /// The mean squared deviation over all micro-clusters. It stands in for that of a tiny one.
  double pooled_variance = 0;

  [[nodiscard]] KOKKOS_FUNCTION double squared(const ClusterHeader& cluster) const {
    const double variance = cluster.squares / Kokkos::max(cluster.weight() - 1, 1.0);
    return factor * factor * Kokkos::max(variance, pooled_variance);
  }
};

/// Micro-clusters as kernels see them. It does not own the data.
struct Clusters {
  ClusterHeader* header;
  PaddedRows centroid;
  PaddedRows m2;
  double* reach;  ///< the squared distance within which rows are added
  std::int64_t* class_counts;
  int classes;

  [[nodiscard]] KOKKOS_FUNCTION std::int64_t* classes_of(int i) const {
    return class_counts + std::int64_t{i} * classes;
  }

  /// Leaves cluster i where it is, with no rows.
  KOKKOS_FUNCTION void clear(const Worker& worker, int i, std::int64_t id,
                             std::int64_t created) const {
    for_packs(worker, m2.dims, [&](int k) { store(m2.row(i) + k, Pack<double>{}); });
    worker.each(classes, [&](int c) { classes_of(i)[c] = 0; });
    if (worker.leads()) {
      header[i] = {id, created, {}, 0, -1};
      reach[i] = 0;
    }
  }
};

/// Room for micro-clusters, of which the first count() are in use, in order of id.
class ClusterStorage {
 public:
  ClusterStorage(const ExecutionSpace& exec, int capacity, int dims);

  [[nodiscard]] Clusters view() const;
  [[nodiscard]] int capacity() const { return header_.extent_int(0); }
  [[nodiscard]] int dims() const { return centroid_.rows().dims; }
  [[nodiscard]] int classes() const { return class_counts_.extent_int(1); }
  [[nodiscard]] int count() const { return count_; }
  void set_count(int count) { count_ = count; }

  /// Makes room for at least this many classes, and keeps the counts.
  void reserve_classes(int classes);

  void copy_from(const ClusterStorage& other);
  void load(const StreamModel& model, Boundary boundary);
  [[nodiscard]] StreamModel to_model(const StreamCounts& counts) const;
  [[nodiscard]] MicroClusters to_micro_clusters() const;

 private:
  ExecutionSpace exec_;
  int count_ = 0;
  Vector<ClusterHeader> header_;
  PaddedStorage centroid_;
  PaddedStorage m2_;
  Vector<double> reach_;
  Matrix<std::int64_t> class_counts_;
};

}  // namespace shoal::detail
