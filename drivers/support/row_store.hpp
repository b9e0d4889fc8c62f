#pragma once

#include <cstdlib>
#include <deque>
#include <functional>
#include <memory>
#include <shoal/io/table_reader.hpp>
#include <span>

namespace shoal::cli {

/// Rows on the host. `labels` may be empty.
struct HostRows {
  std::span<const double> values;
  std::span<const int> labels;
};

/// Keeps rows that were read before their scaling was known.
class RowStore {
 public:
  explicit RowStore(int columns);

  void append(const io::Chunk& chunk);
  /// Hands over the rows in order, and forgets them.
  void drain(const std::function<void(HostRows)>& take);
  void clear();

  [[nodiscard]] std::int64_t rows() const { return rows_; }

 private:
  struct Block {
    std::unique_ptr<double[], void (*)(void*)> values{nullptr, std::free};
    std::vector<int> labels;
    std::size_t rows = 0;
  };

  void add_block();

  std::size_t columns_;
  std::size_t block_bytes_;
  std::deque<Block> blocks_;
  std::int64_t rows_ = 0;
};

}  // namespace shoal::cli
