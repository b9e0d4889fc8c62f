#pragma once

#include "clusters.hpp"
#include "rank_share.hpp"

namespace shoal::detail {

struct RowSums;

/// Sums over all ranks what their rows add to the micro-clusters. In d dimensions, each cluster
/// takes 4 + 2 d words, two more for weights, and one for each class. The words are integers, so
/// every rank gets the same bits.
class SumExchange {
 public:
  explicit SumExchange(const ExecutionSpace& exec) : exec_(exec) {}

  /// Returns a view of the clusters whose class counts are private to this rank. Labels are counted
  /// there until add_up().
  [[nodiscard]] Clusters label_counter(const ClusterStorage& storage);

  /// Exchanges the sums of the clusters from `first` on. It leaves the totals in the first replica
  /// of `sums`, and adds the label counts to the clusters.
  void add_up(const Communicator& ranks, const RowSums& sums, const ClusterStorage& storage,
              int first);

 private:
  ExecutionSpace exec_;
  Matrix<std::int64_t> labels_;  ///< zero between buffers
  Vector<std::int64_t> words_;
  Vector<std::int64_t> newest_;
};

}  // namespace shoal::detail
