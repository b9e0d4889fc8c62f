#include "support/row_store.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace shoal::cli {
namespace {

constexpr std::size_t huge_page = 2U << 20U;

}  // namespace

RowStore::RowStore(int columns)
    : columns_(columns), block_bytes_((columns_ * sizeof(double) / huge_page + 1) * huge_page) {}

void RowStore::add_block() {
  Block& block = blocks_.emplace_back();
  block.values.reset(static_cast<double*>(std::aligned_alloc(huge_page, block_bytes_)));
  if (!block.values) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  // Faults on small pages would cost a good part of the second parse that the store saves.
  ::madvise(block.values.get(), block_bytes_, MADV_HUGEPAGE);
#endif
}

void RowStore::append(const io::Chunk& chunk) {
  const std::size_t block_rows = block_bytes_ / (columns_ * sizeof(double));
  const auto rows = static_cast<std::size_t>(chunk.rows());
  for (std::size_t first = 0; first < rows;) {
    if (blocks_.empty() || blocks_.back().rows == block_rows) add_block();
    Block& block = blocks_.back();
    const std::size_t count = std::min(rows - first, block_rows - block.rows);
    std::copy_n(&chunk.values[first * columns_], count * columns_,
                &block.values[block.rows * columns_]);
    if (!chunk.labels.empty()) {
      const auto labels = std::span(chunk.labels).subspan(first, count);
      block.labels.insert(block.labels.end(), labels.begin(), labels.end());
    }
    block.rows += count;
    first += count;
  }
  rows_ += chunk.rows();
}

void RowStore::drain(const std::function<void(HostRows)>& take) {
  for (const Block& block : blocks_) {
    take({{block.values.get(), block.rows * columns_}, block.labels});
  }
  clear();
}

void RowStore::clear() {
  blocks_.clear();
  rows_ = 0;
}

}  // namespace shoal::cli
