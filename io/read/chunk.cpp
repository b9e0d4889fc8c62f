#include <algorithm>
#include <shoal/io/chunk.hpp>
#include <utility>

namespace shoal::io {
namespace {

/// Removes and returns the items from row `first` on. `items` holds `rows` rows of equal width.
template <class T>
std::vector<T> take_tail(std::vector<T>& items, std::int64_t first, std::int64_t rows) {
  const auto start = items.begin() + (rows == 0 ? 0 : std::ssize(items) / rows * first);
  std::vector<T> tail(start, items.end());
  items.erase(start, items.end());
  return tail;
}

template <class T>
void erase_rows(std::vector<T>& items, std::span<const std::int64_t> gone, std::int64_t rows) {
  const std::int64_t width = std::ssize(items) / rows;
  const auto row = [&](std::int64_t index) { return items.begin() + index * width; };
  auto end = row(gone.front());
  for (std::size_t i = 0; i < gone.size(); ++i) {
    end = std::copy(row(gone[i] + 1), row(i + 1 < gone.size() ? gone[i + 1] : rows), end);
  }
  items.erase(end, items.end());
}

}  // namespace

std::int64_t Chunk::position(std::int64_t row) const {
  // skipped[i] - i rows are kept before the i-th skipped one.
  const auto after = std::ranges::partition_point(
      skipped, [&](const std::int64_t& gap) { return gap - (&gap - skipped.data()) <= row; });
  return row + (after - skipped.begin());
}

Chunk Chunk::split_off(std::int64_t count) {
  const std::int64_t all = rows();
  const auto later = std::ranges::lower_bound(skipped, count);
  const std::int64_t head = count - (later - skipped.begin());
  Chunk tail = {input,
                input_rows - count,
                take_tail(values, head, all),
                take_tail(labels, head, all),
                take_tail(times, head, all),
                {later, skipped.end()},
                {},
                owner,
                std::exchange(ends_in_line, false),
                take_tail(kept, count, input_rows)};
  for (std::int64_t& row : tail.skipped) row -= count;
  skipped.erase(later, skipped.end());
  input_rows = count;
  known_fingerprint.reset();
  return tail;
}

void Chunk::skip(std::span<const std::int64_t> rows_to_skip) {
  if (rows_to_skip.empty()) return;
  erase_rows(values, rows_to_skip, rows());
  erase_rows(labels, rows_to_skip, rows());
  erase_rows(times, rows_to_skip, rows());
  std::vector<std::int64_t> all = skipped;
  for (const std::int64_t row : rows_to_skip) all.push_back(position(row));
  std::ranges::sort(all);
  skipped = std::move(all);
  known_fingerprint.reset();
}

Fingerprint Chunk::fingerprint() const {
  return known_fingerprint ? *known_fingerprint : Fingerprint::of(hash_rows(values, times, rows()));
}

}  // namespace shoal::io
