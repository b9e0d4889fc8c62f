#pragma once

// These helpers sort rows that are held as several parallel arrays on the host.

#include <algorithm>
#include <numeric>
#include <vector>

namespace shoal::detail {

/// Returns the indices of the rows in order of rising key. Rows with equal keys keep their order.
inline std::vector<std::size_t> order_of(const std::vector<double>& keys) {
  std::vector<std::size_t> rows(keys.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return keys[row]; });
  return rows;
}

/// Returns `items` with its rows in the order that `rows` gives. `items` has the same number of
/// entries, which may be zero, for each row.
template <class T>
std::vector<T> reordered(const std::vector<T>& items, const std::vector<std::size_t>& rows) {
  std::vector<T> result(items.size());
  const std::size_t width = rows.empty() ? 0 : items.size() / rows.size();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::copy_n(items.data() + rows[i] * width, width, result.data() + i * width);
  }
  return result;
}

}  // namespace shoal::detail
