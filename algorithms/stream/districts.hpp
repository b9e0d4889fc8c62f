#pragma once

#include <shoal/detail/centre_search.hpp>

#include "clusters.hpp"

namespace shoal::detail {

/// Micro-clusters in order of district, and within each in their own order. With no arrays, there
/// is one district. It does not own the data.
struct DistrictTable {
  int* district = nullptr;   ///< by cluster
  int* column = nullptr;     ///< by cluster: its place in that order
  int* cluster = nullptr;    ///< by column
  int* first = nullptr;      ///< by district, and one more
  int* searching = nullptr;  ///< the clusters that need a partner, by column

  [[nodiscard]] KOKKOS_FUNCTION bool is_divided() const { return district != nullptr; }
  [[nodiscard]] KOKKOS_FUNCTION int column_of(int i) const { return is_divided() ? column[i] : i; }
  [[nodiscard]] KOKKOS_FUNCTION int cluster_at(int j) const {
    return is_divided() && j >= 0 ? cluster[j] : j;
  }
};

/// Divides many micro-clusters among the nearest of a few, so that each looks for its partner among
/// about a thousand. The districts depend on the clusters alone, and shift with every merge.
class Districts {
 public:
  /// Fewer clusters than this are one district.
  static constexpr int least_divided = 4096;

  Districts(const ExecutionSpace& exec, int capacity, int dims);

  /// The clusters from `seen` on need a partner, and so do others that have none.
  DistrictTable divide(const ClusterStorage& storage, int seen);

 private:
  ExecutionSpace exec_;
  PaddedStorage capitals_;
  CentreSearch search_;
  Matrix<int> by_cluster_;
  Vector<int> first_;
  Vector<int> counts_;
};

}  // namespace shoal::detail
