#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace shoal::detail {

/// The rows by rising key, with ties in their own order.
inline std::vector<std::size_t> order_of(const std::vector<double>& keys) {
  std::vector<std::size_t> rows(keys.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return keys[row]; });
  return rows;
}

/// `items` has the same number, or none, for each row.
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
