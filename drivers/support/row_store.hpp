#pragma once

#include <cstdint>
#include <functional>
#include <shoal/io/table_reader.hpp>
#include <span>
#include <vector>

namespace shoal::cli {

/// Rows on the host. `labels` may be empty.
struct HostRows {
  std::span<const double> values;
  std::span<const int> labels;
};

/// Keeps rows that were read before their scaling was known. A value that repeats the one above it,
/// as most do in logs and sparse tables, takes one bit: fresh memory costs as much as parsing.
class RowStore {
 public:
  explicit RowStore(int columns) : columns_(columns) {}

  void append(const io::Chunk& chunk);
  /// Hands over the rows in order, and forgets them.
  void drain(const std::function<void(HostRows)>& take);
  void clear() { *this = RowStore(static_cast<int>(columns_)); }

  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  struct Block {
    std::size_t size = 0;                ///< values, before packing
    std::vector<std::uint64_t> changed;  ///< a bit for each value below the first row
    std::vector<double> values;          ///< the first row, then those that changed
    std::vector<int> labels;
  };

  void unpack(const Block& block);

  std::size_t columns_;
  std::vector<Block> blocks_;
  std::vector<double> scratch_;
  std::int64_t rows_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace shoal::cli
