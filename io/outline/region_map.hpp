#pragma once

#include <array>
#include <shoal/region_result.hpp>

namespace shoal::io {

/// A place has the input's units, and runs east and then north.
using Place = std::array<double, 2>;

struct Box {
  Place low;
  Place high;

  [[nodiscard]] Place middle() const { return {(low[0] + high[0]) / 2, (low[1] + high[1]) / 2}; }
};

/// Says to which region any place belongs, for a result of two columns. Places far from all objects
/// belong to none.
class RegionMap {
 public:
  explicit RegionMap(const RegionResult& result);

  /// Returns boxes that hold all places with a region, each with the offset that gives their true
  /// longitudes. There are two if they cross the date line.
  [[nodiscard]] std::vector<std::pair<Box, double>> frames() const;

  [[nodiscard]] std::vector<int> all_sites() const;
  /// Returns those of the sites that may be the nearest to some place in the box.
  [[nodiscard]] std::vector<int> sites_for(const Box& box, const std::vector<int>& sites) const;
  /// Tells whether the box is too large for straight lines to follow the borders within it.
  [[nodiscard]] bool is_too_coarse(const Box& box, const std::vector<int>& sites) const;
  /// Returns the region of the nearest of the sites, or -1 for a place far from all objects.
  [[nodiscard]] int region_at(Place place, const std::vector<int>& sites) const;

 private:
  using Point = std::array<double, 3>;

  [[nodiscard]] Point point_of(Place place) const;
  [[nodiscard]] double distance(const Point& a, const Point& b) const;
  [[nodiscard]] double distance_to(const Point& point, int site) const;
  [[nodiscard]] int nearest(const Point& point, const std::vector<int>& sites) const;
  /// Returns how far outside the objects' surroundings a place is, in cells of their footprint.
  [[nodiscard]] double beyond(Place place) const;
  [[nodiscard]] bool holds_row(const Box& box) const;
  [[nodiscard]] double cells_across(const Box& box) const;

  const RegionResult& result_;
  const Footprint& footprint_;
  std::vector<Point> sites_;
  std::vector<Place> rows_;  ///< a sample, in rising order
  /// The surroundings reach this many cells from the middle of an occupied one.
  double reach_;
  int margin_;  ///< the cells by which the grid of distances extends the footprint on each side
  std::vector<double> distances_;
};

}  // namespace shoal::io
