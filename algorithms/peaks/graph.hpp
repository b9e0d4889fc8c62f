#pragma once

// The graph of neighbours, along which groups of points grow.

#include <span>

#include "peaks_data.hpp"

namespace shoal::detail {

struct Link {
  int to;  ///< -1 if the link is unused
  /// This is the product of both ends' weights and a kernel of the link's length. It is higher
  /// where rows are dense.
  double strength;
  /// This is the density at the sparser end times the same kernel, so that a long link across a gap
  /// is low too.
  double height;
};

/// The graph on the host. Each point is linked to its neighbours, and to its nearest denser point,
/// which makes the graph connected.
struct Graph {
  static constexpr int degree = Neighbourhoods::most + 1;

  std::vector<Link> links;
  /// This holds for each point its nearest neighbour of higher local density with no gap between
  /// them, or the point itself if there is none.
  std::vector<int> uphill;

  [[nodiscard]] int points() const { return static_cast<int>(uphill.size()); }

  /// Calls visit(link) for each link from point i.
  void each_link(int i, const auto& visit) const {
    for (const Link& link : std::span(links).subspan(std::size_t(i) * degree, degree)) {
      if (link.to >= 0) visit(link);
    }
  }

  /// Returns for each point the local maximum that it reaches by going uphill. The points that
  /// reach the same one form a basin.
  [[nodiscard]] std::vector<int> basins() const;
};

/// Builds the graph, and sets the variances, levels, dimensions and influences of the
/// neighbourhoods. A point with under `least_rows` rows may be a stray.
Graph link_points(const ExecutionSpace& exec, const PeaksData& data, double least_rows);

}  // namespace shoal::detail
