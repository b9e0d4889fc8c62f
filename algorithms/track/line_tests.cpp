#include "line_tests.hpp"

#include <algorithm>
#include <cmath>

namespace shoal::detail {
namespace {

/// Returns the share of a cloud's weight whose positions are in [from, to).
double share_within(const Cloud& cloud, const std::vector<double>& positions, double from,
                    double to) {
  double weight = 0;
  for (int i = 0; i < cloud.size(); ++i)
    weight += positions[i] >= from && positions[i] < to ? cloud.weights[i] : 0;
  return weight / cloud.weight();
}

/// Describes how a cloud spreads around its mean.
struct Extent {
  double along = 0;  ///< the variance of the dot products with a direction
  double error = 0;  ///< the expected squared error of the mean
};

Extent extent_of(const Cloud& cloud, const std::vector<double>& mean,
                 const std::vector<double>& direction) {
  Extent extent;
  const double weight = cloud.weight();
  for (int i = 0; i < cloud.size(); ++i) {
    double along = 0;
    for (int k = 0; k < cloud.dims; ++k) along += (cloud.point(i)[k] - mean[k]) * direction[k];
    extent.along += cloud.weights[i] / weight * along * along;
    extent.error += cloud.weights[i] / weight * squared_distance(cloud.point(i), mean);
  }
  extent.error /= std::max(cloud.rows() - 1, 1.0);
  return extent;
}

}  // namespace

double squared_distance(std::span<const double> a, std::span<const double> b) {
  double sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) sum += (a[k] - b[k]) * (a[k] - b[k]);
  return sum;
}

bool touch(const Cloud& a, const Cloud& b) {
  constexpr double deviations = 3;
  constexpr double rounding = 1e-9;
  if (a.size() == 0 || b.size() == 0) return false;
  const std::vector<double> from = a.mean();
  const std::vector<double> to = b.mean();
  std::vector<double> direction(from.size());
  const double gap = std::sqrt(squared_distance(from, to));
  if (gap <= rounding * std::sqrt(squared_distance(from, direction))) return true;
  for (std::size_t k = 0; k < from.size(); ++k) direction[k] = (to[k] - from[k]) / gap;
  const Extent first = extent_of(a, from, direction);
  const Extent second = extent_of(b, to, direction);
  const double reach = deviations * (std::sqrt(first.along) + std::sqrt(second.along));
  // In many dimensions, the means of two small samples are far apart by chance.
  return gap * gap - first.error - second.error <= reach * reach;
}

double evidence_of_difference(double first, double of_first, double second, double of_second) {
  const auto likelihood = [](double count, double of) {
    const auto term = [&](double part) { return part > 0 ? part * std::log(part / of) : 0; };
    return term(count) + term(of - count);
  };
  return likelihood(first, of_first) + likelihood(second, of_second) -
         likelihood(first + second, of_first + of_second);
}

Line::Line(const Cloud& from, const Cloud& to) : origin_(from.mean()), step_(to.mean()) {
  const double squared = squared_distance(origin_, step_);
  for (std::size_t k = 0; k < step_.size(); ++k)
    step_[k] = squared > 0 ? (step_[k] - origin_[k]) / squared : 0;
  Cloud both = from;
  both.append(to);
  const std::vector<double> along = positions(both);
  const double rows = both.rows();
  const auto around = [&](double middle, double length) {
    return rows * share_within(both, along, middle - length / 2, middle + length / 2);
  };
  end_rows_ = std::min(around(0, 0.5), around(1, 0.5));
  // Between a large and a small cluster, the valley is nearer to the small one.
  middle_rows_ = std::min({around(0.375, 0.25), around(0.5, 0.25), around(0.625, 0.25)});
  if (squared == 0) end_rows_ = middle_rows_ = rows / 2;
}

std::vector<double> Line::positions(const Cloud& cloud) const {
  std::vector<double> along(cloud.size());
  for (int i = 0; i < cloud.size(); ++i) {
    for (int k = 0; k < cloud.dims; ++k) along[i] += (cloud.point(i)[k] - origin_[k]) * step_[k];
  }
  return along;
}

double Line::evidence(double depth, double other_depth) const {
  const auto likelihood = [&](double density) {
    const double in_middle = density / (density + 2);
    return middle_rows_ * std::log(in_middle) + end_rows_ * std::log(1 - in_middle);
  };
  return likelihood(depth) - likelihood(other_depth);
}

double Line::evidence_of_valley() const { return evidence(0.25, 0.9); }
double Line::evidence_of_bridge() const { return evidence(1.1, 0.45); }

bool Line::differ(const Cloud& before, const Cloud& now) const {
  constexpr double certain = 15;
  constexpr double least_odds_ratio = 1.5;
  constexpr int bounds_in_a_step = 8;
  if (before.size() == 0) return true;
  const std::vector<double> old = positions(before);
  const std::vector<double> fresh = positions(now);
  const double old_rows = before.rows();
  const double fresh_rows = now.rows();
  const auto differs_within = [&](double from, double to) {
    const double p = share_within(before, old, from, to);
    const double q = share_within(now, fresh, from, to);
    const auto [less, more] = std::minmax({p * (1 - q), q * (1 - p)});
    return more > least_odds_ratio * less &&
           evidence_of_difference(p * old_rows, old_rows, q * fresh_rows, fresh_rows) > certain;
  };
  for (int bound = -bounds_in_a_step; bound <= 2 * bounds_in_a_step; ++bound) {
    if (differs_within(-INFINITY, static_cast<double>(bound) / bounds_in_a_step)) return true;
  }
  return differs_within(0.25, 0.75);
}

}  // namespace shoal::detail
