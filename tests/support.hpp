#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <shoal/detail/memory.hpp>
#include <vector>

namespace shoal::test {

using Row = std::vector<double>;
using Rows = std::vector<Row>;

using detail::to_vector;

template <class T = double, class Layout = Kokkos::LayoutRight>
auto to_device(const Rows& rows) {
  Kokkos::View<T**, Layout, MemorySpace> view("rows", rows.size(), rows.front().size());
  const auto host = Kokkos::create_mirror_view(view);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t k = 0; k < rows[i].size(); ++k) host(i, k) = static_cast<T>(rows[i][k]);
  }
  Kokkos::deep_copy(view, host);
  return view;
}

template <class T>
Vector<T> to_device_vector(const std::vector<T>& values) {
  return detail::upload(ExecutionSpace(), "values", values);
}

/// Returns uniform rows that a float holds exactly, so that both precisions see the same numbers.
inline Rows uniform_rows(int count, int dims, unsigned seed) {
  std::mt19937 random(seed);
  Rows rows(count, Row(dims));
  for (Row& row : rows) {
    for (double& x : row) x = static_cast<double>(random() >> 12U) * 0x1p-20;
  }
  return rows;
}

/// Returns Gaussian rows that cycle through the given means.
inline Rows gaussian_rows(int count, const Rows& means, double sigma, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  Rows rows;
  for (int i = 0; i < count; ++i) {
    rows.push_back(means[i % means.size()]);
    for (double& x : rows.back()) x += sigma * normal(random);
  }
  return rows;
}

inline Rows shifted(Rows rows, double by, double scale = 1) {
  for (Row& row : rows) {
    for (double& x : row) x = x * scale + by;
  }
  return rows;
}

inline Rows operator+(Rows first, const Rows& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline double squared_distance(const Row& a, const Row& b) {
  double sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) sum += (a[k] - b[k]) * (a[k] - b[k]);
  return sum;
}

/// Finds the nearest centre by brute force. A tie goes to the lowest index.
inline int nearest_of(const Row& row, const Rows& centres) {
  int best = 0;
  double least = INFINITY;
  for (std::size_t j = 0; j < centres.size(); ++j) {
    const double squared = squared_distance(row, centres[j]);
    if (squared < least) {
      least = squared;
      best = static_cast<int>(j);
    }
  }
  return best;
}

/// Tells whether the call throws that type of error, with these words in its message.
template <class Expected, class Call>
testing::AssertionResult throws(const Call& call, const std::string& words) try {
  call();
  return testing::AssertionFailure() << "nothing was thrown";
} catch (const Expected& error) {
  return testing::AssertionResult(std::string(error.what()).find(words) != std::string::npos)
         << error.what();
}

}  // namespace shoal::test
