#pragma once

#include <numbers>
#include <set>
#include <shoal/density_peaks.hpp>
#include <shoal/quality.hpp>

#include "algorithms/stream/stream_support.hpp"

namespace shoal::test {

inline MacroClusters peaks_of(const Rows& rows, const PeaksOptions& options = {},
                              const std::vector<double>& weights = {}) {
  const ExecutionSpace exec;
  return to_host(
      exec, density_peaks(exec, {{}, to_device(rows), to_device_vector(weights), {}}, options));
}

/// Tells whether two labellings group the rows in the same way.
inline bool same_partition(const std::vector<int>& a, const std::vector<int>& b) {
  std::set<std::pair<int, int>> pairs;
  for (std::size_t i = 0; i < a.size(); ++i) pairs.emplace(a[i], b[i]);
  return pairs.size() == std::set(a.begin(), a.end()).size() &&
         pairs.size() == std::set(b.begin(), b.end()).size();
}

/// Holds the result of clustering some rows through a stream with the default options.
struct Clustered {
  MacroClusters macro;
  std::vector<int> labels;
  std::vector<bool> outliers;

  [[nodiscard]] int count() const { return static_cast<int>(macro.centres.size()); }
  [[nodiscard]] double outlier_share() const {
    return static_cast<double>(std::count(outliers.begin(), outliers.end(), true)) /
           static_cast<double>(outliers.size());
  }
  /// Returns the adjusted Rand index, given that row i has the class i % classes.
  [[nodiscard]] double ari(int classes) const {
    std::vector<std::int64_t> counts(macro.centres.size() * classes);
    for (std::size_t i = 0; i < labels.size(); ++i) {
      ++counts[static_cast<std::size_t>(labels[i]) * classes + i % classes];
    }
    return adjusted_rand_index(counts, classes);
  }
};

Clustered clustered(const Rows& rows, const PeaksOptions& options = {});

/// Returns rows that cycle through the classes. Each is place(class, u) for a uniform u, plus
/// Gaussian noise.
template <class Place>
Rows curve_rows(int count, int classes, double sigma, unsigned seed, const Place& place) {
  const Rows uniform = uniform_rows(count, 1, seed);
  Rows means;
  for (int i = 0; i < count; ++i) means.push_back(place(i % classes, uniform[i][0]));
  return gaussian_rows(count, means, sigma, seed);
}

inline Row on_circle(double radius, double turns) {
  const double angle = 2 * std::numbers::pi * turns;
  return {radius * std::cos(angle), radius * std::sin(angle)};
}

inline Rows repeated(const Rows& rows, int times) {
  Rows copies;
  for (int time = 0; time < times; ++time) copies = std::move(copies) + rows;
  return copies;
}

}  // namespace shoal::test
