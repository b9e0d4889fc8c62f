#include <numeric>
#include <shoal/cloud.hpp>
#include <shoal/spread.hpp>

namespace shoal {

void Cloud::append(std::span<const double> point, double weight) {
  dims = static_cast<int>(point.size());
  points.insert(points.end(), point.begin(), point.end());
  weights.push_back(weight);
}

void Cloud::append(const Cloud& other) {
  for (int i = 0; i < other.size(); ++i) append(other.point(i), other.weights[i]);
}

void Cloud::shift(std::span<const double> offset) {
  for (std::size_t n = 0; n < points.size(); ++n) points[n] += offset[n % dims];
}

double Cloud::weight() const { return std::accumulate(weights.begin(), weights.end(), 0.0); }

double Cloud::rows() const {
  const double total = weight();
  double squares = 0;
  for (const double own : weights) squares += (own / total) * (own / total);
  return weights.empty() ? 0 : 1 / squares;
}

std::vector<double> Cloud::mean() const {
  std::vector<double> mean(dims);
  double before = 0;
  for (int i = 0; i < size(); before += weights[i++]) {
    const MomentUpdate update(before, weights[i]);
    for (int k = 0; k < dims; ++k) update.join(mean[k], point(i)[k]);
  }
  return mean;
}

std::vector<Cloud> Cloud::divided(std::span<const int> groups, int count) const {
  std::vector<Cloud> parts(count, {dims});
  for (int i = 0; i < size(); ++i) {
    if (groups[i] >= 0) parts[groups[i]].append(point(i), weights[i]);
  }
  return parts;
}

Cloud Cloud::thinned(int most) const {
  if (size() <= most) return *this;
  Cloud few;
  const double each = weight() / most;
  for (const std::int64_t i : weighted_sample(weights, most))
    few.append(point(static_cast<int>(i)), each);
  return few;
}

Cloud Cloud::scaled(const Scaling& scaling) const {
  Cloud other = *this;
  for (std::size_t n = 0; n < points.size(); ++n) {
    other.points[n] = (points[n] - scaling.offset[n % dims]) / scaling.scale[n % dims];
  }
  return other;
}

Cloud Cloud::unscaled(const Scaling& scaling) const {
  Cloud other = *this;
  for (std::size_t n = 0; n < points.size(); ++n) {
    other.points[n] = points[n] * scaling.scale[n % dims] + scaling.offset[n % dims];
  }
  return other;
}

}  // namespace shoal
