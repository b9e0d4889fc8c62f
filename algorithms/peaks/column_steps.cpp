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
    repeats_ = distinct.size() > 1 && values.size() > distinct.size() + 3;
    for (int v = 0; v < std::ssize(distinct); ++v) {
      if (!is_off_grid(distinct, v)) values_.push_back(distinct[v].value);
    }
    for (std::size_t v = 1; v < values_.size(); ++v) gaps_.push_back(values_[v] - values_[v - 1]);
  }

  /// Whether several points share values.
  [[nodiscard]] bool repeats() const { return repeats_; }

  /// One gap could be the space between two clusters. A step is a gap that is seen three times: in
  /// its own column, or, as in a table of flags, in that and the other columns that repeat.
  [[nodiscard]] std::vector<Step> steps(std::ptrdiff_t repeating_columns) const {
    if (gaps_.empty()) return {};
    const auto [gap, times] = commonest_gap();
    if (times + (repeats_ ? repeating_columns : 0) >= 3 && 4 * times >= std::ssize(gaps_)) {
      return {{INFINITY, gap}};
    }
    return smooth_steps();
  }

 private:
  /// A rare value between common ones, such as a slip in typing.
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

  /// To within 1%, and of equally common ones the least.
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

  /// Among values at random, under a third of the gaps are like the next one.
  [[nodiscard]] std::vector<Step> smooth_steps() const {
    constexpr double alike = 1.9;
    constexpr std::size_t least_alike = 5;
    std::vector<Step> steps;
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

std::vector<std::vector<Step>> find_steps(std::vector<std::vector<ExactValue>> columns,
                                          double tolerance) {
  std::vector<Spacing> spacings;
  spacings.reserve(columns.size());
  for (std::vector<ExactValue>& values : columns)
    spacings.emplace_back(std::move(values), tolerance);
  const auto repeating = std::ranges::count_if(spacings, &Spacing::repeats);
  std::vector<std::vector<Step>> steps;
  steps.reserve(spacings.size());
  for (const Spacing& spacing : spacings) steps.push_back(spacing.steps(repeating));
  return steps;
}

}  // namespace shoal::detail
