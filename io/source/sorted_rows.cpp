#include "sorted_rows.hpp"

#include <shoal/detail/reorder.hpp>

namespace shoal::io {

void SortedRows::append(const Chunk& chunk) {
  rows_.values.insert(rows_.values.end(), chunk.values.begin(), chunk.values.end());
  rows_.labels.insert(rows_.labels.end(), chunk.labels.begin(), chunk.labels.end());
  rows_.times.insert(rows_.times.end(), chunk.times.begin(), chunk.times.end());
  skipped_ += std::ssize(chunk.skipped);
}

bool SortedRows::next(Chunk& chunk) {
  if (order_.empty()) order_ = detail::order_of(rows_.times);
  const std::size_t end = std::min(given_ + 1 + 32'768 / columns_, order_.size() + skipped_);
  HostRows rows;
  chunk = {};
  for (; given_ < end; ++given_, ++chunk.input_rows) {
    if (given_ < order_.size()) {
      rows.append(rows_, static_cast<std::int64_t>(order_[given_]), columns_);
    } else {
      chunk.skipped.push_back(chunk.input_rows);
    }
  }
  chunk.values = std::move(rows.values);
  chunk.labels = std::move(rows.labels);
  chunk.times = std::move(rows.times);
  return chunk.input_rows > 0;
}

}  // namespace shoal::io
