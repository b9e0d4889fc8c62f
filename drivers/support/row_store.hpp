#pragma once

#include <cstdint>
#include <deque>
#include <shoal/io/table_reader.hpp>
#include <span>
#include <vector>

namespace shoal::cli {

/// Keeps rows that were read before their scaling was known. A value that repeats the one above it,
/// as most do in logs and sparse tables, takes one bit: fresh memory costs as much as parsing.
class RowStore {
 public:
  explicit RowStore(int columns) : columns_(columns) {}

  void append(const io::Chunk& chunk);
  /// Hands over the oldest chunk, and forgets it. It is null if there is none.
  [[nodiscard]] io::Chunk* next();
  void clear() { *this = RowStore(static_cast<int>(columns_)); }

  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  struct Block {
    std::size_t size = 0;                ///< values, before packing
    std::vector<std::uint64_t> changed;  ///< a bit for each value below the first row
    std::vector<double> values;          ///< the first row, then those that changed
    io::Chunk rest;                      ///< without its values
  };

  void unpack(const Block& block);

  std::size_t columns_;
  std::deque<Block> blocks_;
  std::vector<double> scratch_;
  io::Chunk chunk_;
  std::int64_t rows_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace shoal::cli
