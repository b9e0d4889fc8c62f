#pragma once

#include <atomic>
#include <functional>
#include <shoal/labels.hpp>
#include <shoal/raw_rows.hpp>
#include <shoal/region_result.hpp>
#include <shoal/stream_result.hpp>

namespace shoal {

/// Labels raw rows with the clusters or the regions of a result, as `shoal assign` does. The rows
/// have the result's columns, in its order and in the input's units. It keeps what it needs on the
/// device, so make one for many calls.
class Assigner {
 public:
  /// A row gets the id of the cluster of its nearest micro-cluster.
  Assigner(const ExecutionSpace& exec, const StreamResult& result,
           const AssignOptions& options = {});
  /// A row gets the region of its nearest representative. Throws InvalidArgument if the result's
  /// metric has no name: assign_regions() takes a metric of the caller's.
  Assigner(const ExecutionSpace& exec, const RegionResult& result);

  /// Once `stop` is set, it leaves the rest of the rows out.
  [[nodiscard]] Labels operator()(const RawRows& rows, const std::atomic<bool>* stop = nullptr);

 private:
  int columns_;
  /// Appends the labels of one block of rows.
  std::function<void(const RawRows&, Labels&)> label_block_;
};

/// Labels rows in one call.
template <class Result>
[[nodiscard]] Labels assign(const ExecutionSpace& exec, const Result& result, const RawRows& rows) {
  return Assigner(exec, result)(rows);
}
[[nodiscard]] inline Labels assign(const ExecutionSpace& exec, const StreamResult& result,
                                   const RawRows& rows, const AssignOptions& options) {
  return Assigner(exec, result, options)(rows);
}

}  // namespace shoal
