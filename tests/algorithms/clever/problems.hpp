#pragma once

#include <shoal/clever.hpp>

#include "support.hpp"

namespace shoal::test {

/// Rows on a coarse grid, so that many are equal and many distances tie.
inline Rows grid_rows(int count, int dims, int side, unsigned seed) {
  Rows rows = uniform_rows(count, dims, seed);
  for (Row& row : rows) {
    for (double& x : row) x = std::floor(x * side);
  }
  return rows;
}

/// Three columns whose spread and relations change with a row's first coordinate.
inline Rows values_for(const Rows& places, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  Rows values;
  for (const Row& place : places) {
    const double slope = std::sin(place[0] / 3);
    const double x = normal(random);
    values.push_back({100 + 3 * slope * x + normal(random) / 2, x + slope, normal(random)});
  }
  return values;
}

inline Rows first_columns(Rows rows, int count) {
  for (Row& row : rows) row.resize(count);
  return rows;
}

inline std::vector<int> labels_of(const CleverResult& result) {
  return to_vector(ExecutionSpace(), result.labels);
}

/// Holds the labels to a brute force, and the sizes to the labels.
inline void expect_partition(const CleverResult& result, const Rows& rows) {
  Rows centres;
  for (const Region& region : result.regions) centres.push_back(rows.at(region.representative));
  std::vector<int> expected;
  for (const Row& row : rows) expected.push_back(nearest_of(row, centres));
  ASSERT_EQ(labels_of(result), expected);
  for (int r = 0; r < std::ssize(result.regions); ++r) {
    EXPECT_EQ(result.regions[r].size, std::count(expected.begin(), expected.end(), r));
    EXPECT_EQ(expected[result.regions[r].representative], r);
  }
}

template <class Failure, class Call>
std::string message_of(const Call& call) {
  try {
    call();
  } catch (const Failure& failure) {
    return failure.what();
  }
  return "nothing was thrown";
}

}  // namespace shoal::test
