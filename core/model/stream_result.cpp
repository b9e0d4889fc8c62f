#include <shoal/cluster_totals.hpp>
#include <shoal/errors.hpp>
#include <shoal/stream_result.hpp>

namespace shoal {

void StreamResult::validate() const {
  scaling.validate();
  stream_options.validate();
  peaks_options.validate();
  shoal::validate(micro, macro);
  if (std::ssize(columns) != scaling.columns() || micro.dims != scaling.dims() ||
      std::ssize(classes) != micro.classes) {
    throw DataError("the model's columns, scaling and classes do not fit its micro-clusters");
  }
}

}  // namespace shoal
