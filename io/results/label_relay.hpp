#pragma once

#include <shoal/region_result.hpp>

#include "label_writer.hpp"

namespace shoal::io {

/// Brings the regions of the objects of all shards to rank 0, about a million rows at a time.
class LabelRelay {
 public:
  explicit LabelRelay(const RegionResult& result)
      : rows_(&result.rows), regions_(result.object_regions) {}

  /// All shards call it together. Rank 0 calls use(source), where the source gives all rows to a
  /// writer. If that fails, all ranks throw.
  void serve(const std::function<void(const LabelSource&)>& use);

 private:
  /// Sends the ranges that begin before this input row. Rank 0 has a writer, and writes them.
  void relay(std::int64_t end, LabelWriter* writer);

  const RowMap* rows_;
  std::span<const int> regions_;  ///< of the ranges that are still to be sent
  std::size_t next_range_ = 0;
};

}  // namespace shoal::io
