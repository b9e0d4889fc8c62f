#include "column_steps.hpp"

#include <algorithm>
#include <cmath>

namespace shoal::detail {
namespace {

/// The distinct values of one column, and the gaps between them.
class Spacing {
 public:
  Spacing(std::vector<ExactValue> values, double tolerance) {
    std::ranges::sort(values, {}, &ExactValue::value);
    std::vector<ExactValue> distinct;
    for (const ExactValue& next : values) {
      if (distinct.empty() || next.value - distinct.back().value > tolerance) {
        distinct.push_back(next);
      } else {
        distinct.back().rows += next.rows;
      }
    }
    constexpr int chance_repeats = 3;
    repeats_ = distinct.size() > 1 && values.size() > distinct.size() + chance_repeats;
    for (int v = 0; v < std::ssize(distinct); ++v) {
      if (!is_off_grid(distinct, v)) values_.push_back(distinct[v].value);
    }
    for (std::size_t v = 1; v < values_.size(); ++v) gaps_.push_back(values_[v] - values_[v - 1]);
  }

  /// Tells whether several points share values.
  [[nodiscard]] bool repeats() const { return repeats_; }

  /// Returns the column's steps. A single gap could be the space between two clusters, so a gap is
  /// a step only if it makes up a quarter of the gaps and is seen three times. If this column
  /// repeats its values, as flags do, each column that repeats counts as one of those times.
  [[nodiscard]] std::vector<RoundingStep> steps(std::ptrdiff_t repeating_columns) const {
    if (gaps_.empty()) return {};
    const auto [gap, times] = commonest_gap();
    if (times + (repeats_ ? repeating_columns : 0) >= 3 && 4 * times >= std::ssize(gaps_)) {
      return {{INFINITY, gap}};
    }
    return smooth_steps();
  }

 private:
  /// Tells whether a value is a rare one between common ones, such as a typing error.
  static bool is_off_grid(const std::vector<ExactValue>& values, int v) {
    constexpr int reach = 4;
    constexpr double rare = 0.1;
    double below = 0;
    double above = 0;
    for (int n = 1; n <= reach; ++n) {
      if (v - n >= 0) below = std::max(below, values[v - n].rows);
      if (v + n < std::ssize(values)) above = std::max(above, values[v + n].rows);
    }
    return values[v].rows < rare * std::min(below, above);
  }

  /// Returns the commonest gap, to within 1%, and its count. Of equally common gaps, the least
  /// wins.
  [[nodiscard]] std::pair<double, std::ptrdiff_t> commonest_gap() const {
    std::vector<double> gaps = gaps_;
    std::ranges::sort(gaps);
    std::pair<double, std::ptrdiff_t> best;
    auto end = gaps.begin();
    for (auto first = gaps.begin(); first != gaps.end(); ++first) {
      while (end != gaps.end() && *end < 1.01 * *first) ++end;
      if (end - first > best.second) best = {*first, end - first};
    }
    return best;
  }

  /// Returns a step for each value if the gaps change smoothly, and otherwise none. Among random
  /// values, under a third of the gaps are like the next one.
  [[nodiscard]] std::vector<RoundingStep> smooth_steps() const {
    constexpr double alike = 1.9;
    constexpr std::size_t least_alike = 5;
    std::vector<RoundingStep> steps;
    std::size_t similar = 0;
    for (std::size_t g = 1; g < gaps_.size(); ++g) {
      const auto [less, more] = std::minmax(gaps_[g - 1], gaps_[g]);
      similar += more < alike * less ? 1 : 0;
      steps.push_back({values_[g] + gaps_[g] / 2, more < alike * less ? more : less});
    }
    if (similar < least_alike || 4 * similar < 3 * steps.size()) return {};
    steps.back().limit = INFINITY;
    return steps;
  }

  std::vector<double> values_;
  std::vector<double> gaps_;
  bool repeats_;
};

}  // namespace

std::vector<std::vector<RoundingStep>> find_steps(std::vector<std::vector<ExactValue>> columns,
                                                  double tolerance) {
  std::vector<Spacing> spacings;
  spacings.reserve(columns.size());
  for (std::vector<ExactValue>& values : columns)
    spacings.emplace_back(std::move(values), tolerance);
  const auto repeating = std::ranges::count_if(spacings, &Spacing::repeats);
  std::vector<std::vector<RoundingStep>> steps;
  steps.reserve(spacings.size());
  for (const Spacing& spacing : spacings) steps.push_back(spacing.steps(repeating));
  return steps;
}

}  // namespace shoal::detail
