#pragma once

// This header holds textbook versions of PaStream's two phases, on one thread and without Kokkos.

#include <algorithm>
#include <cmath>
#include <limits>
#include <shoal/stream_model.hpp>
#include <vector>

namespace baseline {

template <class A, class B>
double squared_distance(const A* a, const B* b, int dims) {
  double sum = 0;
  for (int k = 0; k < dims; ++k) sum += (a[k] - b[k]) * (a[k] - b[k]);
  return sum;
}

/// Runs CluStream one point at a time, with no expiry. A point beyond the boundary of its nearest
/// micro-cluster starts a new one, and the closest pair is merged to make room. As in the PaStream
/// paper, the distances between centroids are kept, and only those of changed ones are recomputed.
class CluStream {
 public:
  /// Carries on from a k-means start of at least two micro-clusters.
  explicit CluStream(const shoal::StreamModel& start)
      : dims_(start.dims),
        count_(start.size()),
        centroids_(start.centroid),
        weights_(start.weight.begin(), start.weight.end()),
        gaps_(count_ * count_),
        changed_(count_, true) {
    for (std::size_t c = 0; c < count_; ++c) {
      squares_.push_back(weights_[c] * start.radius(c) * start.radius(c));
    }
    refresh_gaps();
  }

  template <class T>
  void take(const T* point) {
    constexpr double boundary_factor = 2;
    const auto [c, squared] = nearest(point, count_);
    // A cluster of one point has no deviation, so it reaches to the next centroid.
    const double limit = weights_[c] > 1
                             ? boundary_factor * boundary_factor * squares_[c] / weights_[c]
                             : nearest(centroid(c), c).second;
    if (squared <= limit) return add(c, point, 1, 0);

    const std::size_t freed = merge_closest_pair();
    std::copy_n(point, dims_, centroid(freed));
    weights_[freed] = 1;
    squares_[freed] = 0;
    changed_[freed] = true;
  }

  [[nodiscard]] const std::vector<double>& centroids() const { return centroids_; }

 private:
  double* centroid(std::size_t c) { return &centroids_[c * dims_]; }

  template <class T>
  std::pair<std::size_t, double> nearest(const T* point, std::size_t but) {
    std::pair best(but, std::numeric_limits<double>::infinity());
    for (std::size_t c = 0; c < count_; ++c) {
      const double squared = squared_distance(point, centroid(c), dims_);
      if (squared < best.second && c != but) best = {c, squared};
    }
    return best;
  }

  template <class T>
  void add(std::size_t c, const T* mean, double weight, double squares) {
    const double share = weight / (weights_[c] + weight);
    squares_[c] += squares + weights_[c] * share * squared_distance(mean, centroid(c), dims_);
    for (int k = 0; k < dims_; ++k) centroid(c)[k] += share * (mean[k] - centroid(c)[k]);
    weights_[c] += weight;
    changed_[c] = true;
  }

  void refresh_gaps() {
    for (std::size_t a = 0; a < count_; ++a) {
      for (std::size_t b = 0; changed_[a] && b < count_; ++b) {
        gaps_[a * count_ + b] = gaps_[b * count_ + a] =
            squared_distance(centroid(a), centroid(b), dims_);
      }
      changed_[a] = false;
    }
  }

  /// Merges the two closest micro-clusters, and returns the index that this frees.
  std::size_t merge_closest_pair() {
    refresh_gaps();
    std::size_t closest = count_;
    for (std::size_t a = 1; a < count_; ++a) {
      for (std::size_t at = a * count_; at < a * count_ + a; ++at) {
        if (gaps_[at] < gaps_[closest]) closest = at;
      }
    }
    const std::size_t freed = closest / count_;
    add(closest % count_, centroid(freed), weights_[freed], squares_[freed]);
    return freed;
  }

  int dims_;
  std::size_t count_;
  std::vector<double> centroids_;
  std::vector<double> weights_;
  std::vector<double> squares_;
  std::vector<double> gaps_;
  std::vector<bool> changed_;
};

/// Computes the decision graph for a given d_c. Returns the greatest product of density and
/// distance among all points but the densest.
inline double density_peaks(const std::vector<float>& points, int dims, double cutoff) {
  const std::size_t count = points.size() / dims;
  const auto each_pair = [&](const auto& visit) {
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        visit(i, j, squared_distance(&points[i * dims], &points[j * dims], dims));
      }
    }
  };
  std::vector<double> density(count, 1);
  each_pair([&](std::size_t i, std::size_t j, double squared) {
    const double term = std::exp(-squared / (cutoff * cutoff));
    density[i] += term;
    density[j] += term;
  });
  std::vector<double> nearest(count, std::numeric_limits<double>::infinity());
  each_pair([&](std::size_t i, std::size_t j, double squared) {
    double& sparser = nearest[density[i] > density[j] ? j : i];
    sparser = std::min(sparser, squared);
  });
  double best = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (std::isfinite(nearest[i])) best = std::max(best, density[i] * std::sqrt(nearest[i]));
  }
  return best;
}

}  // namespace baseline
