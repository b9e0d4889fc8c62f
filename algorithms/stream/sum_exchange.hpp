#pragma once

#include "clusters.hpp"
#include "rank_share.hpp"

namespace shoal::detail {

struct RowSums;

/// Adds up over the ranks what each one's rows bring to the micro-clusters: 4 + 2 d words for
/// each, and one for each class. They are integers, so every rank gets the same bits.
class SumExchange {
 public:
  explicit SumExchange(const ExecutionSpace& exec) : exec_(exec) {}

  /// The clusters in which to count the labels of this rank's rows.
  [[nodiscard]] Clusters label_counter(const ClusterStorage& storage);

  /// For the clusters from `first` on. It leaves the totals in the first replica of `sums`, and
  /// adds the labels to the clusters.
  void add_up(const Communicator& ranks, const RowSums& sums, const ClusterStorage& storage,
              int first);

 private:
  ExecutionSpace exec_;
  Matrix<std::int64_t> labels_;  ///< zero between buffers
  Vector<std::int64_t> words_;
  Vector<std::int64_t> newest_;
};

}  // namespace shoal::detail
