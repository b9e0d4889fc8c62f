#pragma once

// Limits the search for merge partners when there are many micro-clusters. A few clusters serve as
// pivots, and a district is the set of clusters that have the same nearest pivot.

#include <shoal/detail/centre_search.hpp>

#include "clusters.hpp"

namespace shoal::detail {

/// Lists the micro-clusters by district, and by index within each. A cluster's position in that
/// order is its column. If the arrays are null, there is one district. It does not own the data.
struct DistrictTable {
  int* district = nullptr;   ///< by cluster
  int* column = nullptr;     ///< by cluster
  int* cluster = nullptr;    ///< by column
  int* first = nullptr;      ///< the first column of each district, and then the end of the last
  int* searching = nullptr;  ///< the clusters that need a partner, in column order

  [[nodiscard]] KOKKOS_FUNCTION bool is_divided() const { return district != nullptr; }
  [[nodiscard]] KOKKOS_FUNCTION int column_of(int i) const { return is_divided() ? column[i] : i; }
  [[nodiscard]] KOKKOS_FUNCTION int cluster_at(int j) const {
    return is_divided() && j >= 0 ? cluster[j] : j;
  }
};

/// Divides the micro-clusters into districts, so that each looks for its partner among about a
/// thousand. The districts depend only on the clusters, and shift with every merge.
class Districts {
 public:
  /// With fewer clusters than this, there is only one district.
  static constexpr int least_divided = 4096;

  Districts(const ExecutionSpace& exec, int capacity, int dims);

  /// Builds the table. It lists as needing a partner the clusters from `seen` on, and all others
  /// that have none.
  DistrictTable divide(const ClusterStorage& storage, int seen);

 private:
  ExecutionSpace exec_;
  PaddedStorage pivots_;
  CentreSearch search_;
  Matrix<int> by_cluster_;
  Vector<int> first_;
  Vector<int> counts_;
};

}  // namespace shoal::detail
