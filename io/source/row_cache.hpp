#pragma once

#include <cstdint>
#include <deque>
#include <shoal/io/chunk.hpp>
#include <span>
#include <vector>

namespace shoal::io {

/// Keeps the rows of a first pass, so that they need not be parsed again. Touching fresh memory
/// costs as much as parsing, so the rows are packed: a value that repeats the one above it, as most
/// do in logs and sparse tables, takes one bit.
class RowCache {
 public:
  explicit RowCache(int columns) : columns_(columns) {}

  void append(const Chunk& chunk);
  /// Hands over the oldest chunk, and forgets it. It returns null if there is none.
  [[nodiscard]] Chunk* next();
  void clear() { *this = RowCache(static_cast<int>(columns_)); }

  [[nodiscard]] std::int64_t rows() const { return rows_; }
  /// Returns the input rows of the oldest chunk, which must exist.
  [[nodiscard]] std::int64_t next_input_rows() const { return blocks_.front().rest.input_rows; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  struct Block {
    std::size_t size = 0;                ///< the number of values before packing
    std::vector<std::uint64_t> changed;  ///< a bit for each value below the first row
    std::vector<double> values;          ///< the first row, then the values that changed
    std::size_t bytes = 0;
    Chunk rest;  ///< the chunk without its values
  };

  void unpack(const Block& block);

  std::size_t columns_;
  std::deque<Block> blocks_;
  std::vector<double> scratch_;
  Chunk chunk_;
  std::int64_t rows_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace shoal::io
