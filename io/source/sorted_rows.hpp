#pragma once

#include <shoal/host_rows.hpp>
#include <shoal/io/chunk.hpp>

namespace shoal::io {

/// Holds all rows of the inputs, and gives them back oldest first, as one input. Rows of the same
/// time keep their order, and the skipped rows come last.
class SortedRows {
 public:
  explicit SortedRows(int columns) : columns_(columns) {}

  void append(const Chunk& chunk);
  /// Fills `chunk`, and returns false at the end. No rows may be appended after the first call.
  bool next(Chunk& chunk);
  void rewind() { given_ = 0; }

 private:
  int columns_;
  HostRows rows_;
  std::int64_t skipped_ = 0;
  std::vector<std::size_t> order_;
  std::size_t given_ = 0;  ///< skipped rows included
};

}  // namespace shoal::io
