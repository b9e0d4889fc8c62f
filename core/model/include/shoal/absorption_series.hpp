#pragma once

#include <cstdint>
#include <vector>

namespace shoal {

/// Records how a stream's absorption rate changes over time. Each entry, called a mark, holds the
/// running counts at the end of one step, and the oldest comes first. Between two marks, the rate
/// is the rise of `absorbed` over the rise of `tested`.
struct AbsorptionSeries {
  /// The rows so far are cut into at most this many equal bins, and each keeps its last mark.
  static constexpr std::int64_t most_marks = 256;

  std::vector<std::int64_t> rows;
  std::vector<std::int64_t> tested;  ///< points after the k-means start
  std::vector<std::int64_t> absorbed;
  std::vector<double> time;

  /// Adds a mark with the stream's totals so far. `all_rows` must be above zero, and must rise from
  /// call to call.
  void mark(std::int64_t all_rows, std::int64_t all_tested, std::int64_t all_absorbed, double now);

  [[nodiscard]] bool shapes_agree() const {
    return tested.size() == rows.size() && absorbed.size() == rows.size() &&
           time.size() == rows.size();
  }

  bool operator==(const AbsorptionSeries&) const = default;
};

}  // namespace shoal
