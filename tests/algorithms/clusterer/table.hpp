#pragma once

#include <shoal/stream_clusterer.hpp>

#include "support.hpp"

namespace shoal::test {

/// Raw rows on the host, with a label and a time for each.
struct RawTable {
  std::vector<double> values;
  int width = 0;
  std::vector<int> labels;
  std::vector<double> times;

  /// Three blobs that take turns, and whose last column is in other units than the rest.
  static RawTable blobs(int rows, double last_unit = 1) {
    RawTable table{.width = 3};
    for (const Row& row : gaussian_rows(rows, {{0, 0, 0}, {1, 0, 1}, {0, 1, 2}}, 0.03, 1)) {
      table.values.insert(table.values.end(), {row[0], row[1], row[2] * last_unit});
      table.labels.push_back(static_cast<int>(table.labels.size() % 3));
      table.times.push_back(1000 + 2.0 * static_cast<double>(table.times.size()));
    }
    return table;
  }

  [[nodiscard]] int size() const { return static_cast<int>(labels.size()); }
  [[nodiscard]] RawRows rows() const { return {values, width}; }
  double& at(int row, int column) { return values[std::size_t(row) * width + column]; }

  /// Gives the rows from `first` to `end` in one call.
  void give(StreamClusterer& clusterer, int first, int end) const {
    const auto part = [&](const auto& all) { return std::span(all).subspan(first, end - first); };
    clusterer.update(rows().slice(first, end - first), {part(labels), part(times)});
  }
};

inline void expect_same(const StreamResult& a, const StreamResult& b) {
  EXPECT_TRUE(a.scaling == b.scaling);
  EXPECT_TRUE(a.micro == b.micro);
  EXPECT_TRUE(a.macro == b.macro);
  EXPECT_EQ(a.run.skipped_rows, b.run.skipped_rows);
}

}  // namespace shoal::test
