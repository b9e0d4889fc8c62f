#pragma once

#include "clever/object_table.hpp"

namespace shoal::cli {

/// Brings the regions of all shards to rank 0, about a million rows at a time.
class LabelRelay {
 public:
  /// `regions` has one for each of this rank's objects.
  LabelRelay(const ObjectTable& table, std::span<const int> regions)
      : table_(&table), regions_(regions) {}

  /// On all shards together. Rank 0 calls use(write), where write() gives all rows to a writer.
  /// If that fails, all ranks throw.
  void serve(const std::function<void(const io::LabelSource&)>& use);

 private:
  /// Sends the pieces that begin before this input row. Rank 0 has a writer, and writes them.
  void relay(std::int64_t end, io::LabelWriter* writer);

  const ObjectTable* table_;
  std::span<const int> regions_;  ///< of the pieces that are still to be sent
  std::size_t next_piece_ = 0;
};

}  // namespace shoal::cli
