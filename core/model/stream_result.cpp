#include <shoal/cluster_totals.hpp>
#include <shoal/errors.hpp>
#include <shoal/stream_result.hpp>

namespace shoal {

Cloud StreamResult::centroids() const {
  Cloud cloud{micro.dims, micro.centroid, micro.weight};
  const double total = cloud.weight();
  for (double& weight : cloud.weights) weight /= total;
  return cloud;
}

void StreamResult::validate() const {
  scaling.validate();
  stream_options.validate();
  peaks_options.validate();
  shoal::validate(micro, macro);
  if (std::ssize(columns) != scaling.columns() || micro.dims != scaling.dims() ||
      std::ssize(classes) != micro.classes) {
    throw DataError("the model's columns, scaling and classes do not fit its micro-clusters");
  }
  if (!ids.empty() && (std::ssize(ids) != cluster_count() || std::ranges::min(ids) < 0)) {
    throw DataError("the model's ids do not fit its clusters");
  }
}

}  // namespace shoal
