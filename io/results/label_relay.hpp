#pragma once

#include <shoal/region_result.hpp>

#include "label_writer.hpp"

namespace shoal::io {

/// Brings every object's region from the rank that holds it to rank 0, which writes the labels. It
/// moves about a million rows at a time, to bound the memory of rank 0.
class LabelRelay {
 public:
  explicit LabelRelay(const RegionResult& result)
      : rows_(&result.rows), regions_(result.object_regions) {}

  /// All ranks that share the objects call this together. Rank 0 calls use(source), where the
  /// source gives all rows to a writer. If that fails, all ranks throw.
  void serve(const std::function<void(const LabelSource&)>& use);

 private:
  /// Sends rank 0 the ranges that begin before input row `end`. Only rank 0 has a writer for them.
  void relay(std::int64_t end, LabelWriter* writer);

  const RowMap* rows_;
  std::span<const int> regions_;  ///< the regions of the objects that are still to be sent
  std::size_t next_range_ = 0;
};

}  // namespace shoal::io
