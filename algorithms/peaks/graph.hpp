#pragma once

// The graph of neighbours, along which groups of points grow.

#include <span>

#include "landscape.hpp"

namespace shoal::detail {

struct Link {
  int to;  ///< -1 in an unused place
  /// The rows of both ends, under a kernel in the link's length. It is higher where rows are dense.
  double strength;
  /// The density at the lower end, under the same kernel, so that a gap is a valley too.
  double height;
};

/// On the host. Each point is linked to its neighbours, and to its nearest denser point, which
/// makes the graph connected.
struct Graph {
  static constexpr int degree = Neighbourhoods::most + 1;

  std::vector<Link> links;
  /// For each point, the nearest neighbour uphill with no gap between them, or itself.
  std::vector<int> uphill;

  [[nodiscard]] int points() const { return static_cast<int>(uphill.size()); }

  /// Calls visit(link) for each link from point i.
  void each_link(int i, const auto& visit) const {
    for (const Link& link : std::span(links).subspan(std::size_t(i) * degree, degree)) {
      if (link.to >= 0) visit(link);
    }
  }

  /// For each point, the summit that it reaches by going uphill.
  [[nodiscard]] std::vector<int> basins() const;
};

/// Also sets the variances, levels, dimensions and influences of the neighbourhoods. A point with
/// under `least_rows` may be a stray.
Graph link_points(const ExecutionSpace& exec, const Landscape& land, double least_rows);

}  // namespace shoal::detail
