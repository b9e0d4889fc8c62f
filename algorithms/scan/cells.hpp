#pragma once

// A *scan* tries a fixed list of windows, and so is quick enough to repeat on shuffled data. It
// works on *cells*. Each is the objects that are nearest to one *site*, and with few objects each
// is a cell.

#include <shoal/detail/clever/metric_kinds.hpp>
#include <shoal/detail/clever/search.hpp>

namespace shoal::detail {

/// Returns a square matrix, whose row r holds the distances from rows[r] to all of these rows.
[[nodiscard]] std::vector<double> distances_among(const ExecutionSpace& exec,
                                                  const climb::Objects& objects,
                                                  const climb::AnyMetric& metric,
                                                  const climb::Rows& rows);

/// All ranks make the cells together, and they do not depend on how the objects are sharded.
struct Cells {
  Cells(const ExecutionSpace& exec, const climb::Objects& objects, const climb::AnyMetric& metric);

  /// The rows of the sites are in a random order, so that the first few are a sample of them all.
  climb::Rows sites;
  std::vector<double> distances;  ///< among the sites
  std::vector<int> of_object;     ///< for each object of this rank

  [[nodiscard]] int size() const { return static_cast<int>(sites.size()); }
  [[nodiscard]] std::span<const double> distances_from(int cell) const {
    return std::span(distances).subspan(std::size_t(cell) * size(), size());
  }
  /// Links each cell to its few nearest, both ways.
  [[nodiscard]] std::vector<std::vector<int>> neighbours() const;
};

/// Returns the positions of the `count` least keys, the least first, with ties to the lowest.
[[nodiscard]] std::vector<int> least_of(std::span<const double> keys, int count);

}  // namespace shoal::detail
