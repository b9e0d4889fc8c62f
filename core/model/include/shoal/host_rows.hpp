#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace shoal {

/// A copy of some raw rows, which is kept while they cannot be clustered yet.
struct HostRows {
  std::vector<double> values;  ///< row-major
  std::vector<int> labels;     ///< one for each row, or none
  std::vector<double> times;   ///< one for each row, or none

  [[nodiscard]] std::int64_t size(int width) const { return std::ssize(values) / width; }

  /// Appends row i of `from`. Where only some rows have a label, the others get -1.
  void append(const HostRows& from, std::int64_t i, int width) {
    if (!labels.empty() || !from.labels.empty()) {
      labels.resize(size(width), -1);
      labels.push_back(from.labels.empty() ? -1 : from.labels[i]);
    }
    if (!from.times.empty()) times.push_back(from.times[i]);
    const auto row = std::span(from.values).subspan(i * width, width);
    values.insert(values.end(), row.begin(), row.end());
  }
};

}  // namespace shoal
