#include "row_cache.hpp"

#include <algorithm>
#include <bit>

namespace shoal::io {
namespace {

constexpr std::size_t word_bits = 64;

/// Returns a bit for each value that differs from the one above. It compares their bits, so that -0
/// comes back as -0.
std::uint64_t differences(const double* values, const double* above, std::size_t count) {
  std::uint64_t word = 0;
  for (std::uint64_t i = 0; i < count; ++i) {
    const bool differs =
        std::bit_cast<std::uint64_t>(values[i]) != std::bit_cast<std::uint64_t>(above[i]);
    word |= std::uint64_t{differs} << i;
  }
  return word;
}

}  // namespace

void RowCache::append(const Chunk& chunk) {
  if (chunk.input_rows == 0) return;
  const double* values = chunk.values.data();
  Block& block = blocks_.emplace_back();
  block.size = chunk.values.size();
  block.rest = {
      chunk.input,   chunk.input_rows,        {},          chunk.labels,       chunk.times,
      chunk.skipped, chunk.known_fingerprint, chunk.owner, chunk.ends_in_line, chunk.kept};
  rows_ += chunk.rows();
  if (block.size == 0) return;
  block.changed.reserve(block.size / word_bits + 1);
  scratch_.resize(block.size);
  double* kept = std::copy_n(values, columns_, scratch_.data());
  for (std::size_t first = columns_; first < block.size; first += word_bits) {
    std::uint64_t word = differences(values + first, values + first - columns_,
                                     std::min(word_bits, block.size - first));
    block.changed.push_back(word);
    for (; word != 0; word &= word - 1) *kept++ = values[first + std::countr_zero(word)];
  }
  block.values.assign(scratch_.data(), kept);
  block.bytes = std::span(block.changed).size_bytes() + std::span(block.values).size_bytes() +
                std::span(chunk.labels).size_bytes() + std::span(chunk.times).size_bytes();
  for (const std::string& cell : chunk.kept) block.bytes += sizeof cell + cell.size();
  bytes_ += block.bytes;
}

void RowCache::unpack(const Block& block) {
  chunk_.values.resize(block.size);
  if (block.size == 0) return;
  double* values = chunk_.values.data();
  std::copy_n(block.values.data(), columns_, values);
  const double* kept = block.values.data() + columns_;
  const auto repeat_row = [&](double* row) { std::copy_n(row - columns_, columns_, row); };
  std::size_t filled = columns_;
  for (std::size_t index = 0; index < block.changed.size(); ++index) {
    for (std::uint64_t word = block.changed[index]; word != 0; word &= word - 1) {
      const std::size_t at = columns_ + index * word_bits + std::countr_zero(word);
      for (; filled <= at; filled += columns_) repeat_row(values + filled);
      values[at] = *kept++;
    }
  }
  for (; filled < block.size; filled += columns_) repeat_row(values + filled);
}

Chunk* RowCache::next() {
  if (blocks_.empty()) return nullptr;
  // The new chunk reuses the memory of the previous chunk's values.
  blocks_.front().rest.values = std::move(chunk_.values);
  chunk_ = std::move(blocks_.front().rest);
  unpack(blocks_.front());
  bytes_ -= blocks_.front().bytes;
  blocks_.pop_front();
  rows_ -= chunk_.rows();
  return &chunk_;
}

}  // namespace shoal::io
