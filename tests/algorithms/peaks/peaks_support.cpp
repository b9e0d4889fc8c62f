#include "peaks_support.hpp"

#include <shoal/nearest.hpp>

namespace shoal::test {

Clustered clustered(const Rows& rows, const PeaksOptions& options) {
  const ExecutionSpace exec;
  const MicroClusters micro = to_device(exec, cluster(rows));
  Clustered result{to_host(exec, density_peaks(exec, micro, options))};
  const auto points = to_device(rows);
  const Vector<int> nearest("nearest", rows.size());
  const Vector<double> squared("squared", rows.size());
  NearestCentres search(exec, micro.centroids);
  search.find(points, nearest, squared);
  const std::vector<double> squares = to_vector(exec, squared);
  for (const int i : to_vector(exec, nearest)) {
    result.outliers.push_back(result.macro.is_outlier(i, squares[result.labels.size()]));
    result.labels.push_back(result.macro.cluster[i]);
  }
  return result;
}

}  // namespace shoal::test
