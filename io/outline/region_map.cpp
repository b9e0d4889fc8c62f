#include "region_map.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "results/reports.hpp"

namespace shoal::io {
namespace {

constexpr int side = Footprint::side;

/// Returns each cell's distance to the nearest occupied one, in a grid with a margin around it.
std::vector<double> distances_to_occupied(const Footprint& footprint, int margin) {
  const int width = side + 2 * margin;
  // First come the squared distances along each row of the footprint, and then those across the
  // rows.
  std::vector<double> along(std::size_t{side} * width, INFINITY);
  for (int y = 0; y < side; ++y) {
    double* const row = &along[std::size_t(y) * width];
    for (int x = 0; x < side; ++x) {
      if (footprint.occupied[y * side + x] != 0) row[margin + x] = 0;
    }
    for (int x = 1; x < width; ++x) row[x] = std::min(row[x], row[x - 1] + 1);
    for (int x = width - 1; x > 0; --x) row[x - 1] = std::min(row[x - 1], row[x] + 1);
    for (int x = 0; x < width; ++x) row[x] *= row[x];
  }
  std::vector<double> distances(std::size_t(width) * width, INFINITY);
  for (int y = 0; y < width; ++y) {
    double* const row = &distances[std::size_t(y) * width];
    for (int other = 0; other < side; ++other) {
      const double apart = y - margin - other;
      for (int x = 0; x < width; ++x)
        row[x] = std::min(row[x], along[other * width + x] + apart * apart);
    }
  }
  for (double& distance : distances) distance = std::sqrt(distance);
  return distances;
}

}  // namespace

RegionMap::RegionMap(const RegionResult& result)
    : result_(result), footprint_(result.sample.footprint) {
  for (std::size_t s = 0; s < result.sites.regions.size(); ++s) {
    const std::vector<double> site = coordinates_of(result, result.sites.points, s);
    sites_.push_back(point_of({site[footprint_.axes[0]], site[footprint_.axes[1]]}));
  }
  const std::vector<double>& sample = result.sample.coordinates;
  for (std::size_t i = 0; i < sample.size(); i += 2)
    rows_.push_back({sample[i + footprint_.axes[0]], sample[i + footprint_.axes[1]]});
  std::ranges::sort(rows_);
  // Objects that were spread evenly would leave few holes at this reach.
  const auto occupied = static_cast<double>(std::ranges::count(footprint_.occupied, 1));
  reach_ = std::clamp(1.5 * side / std::sqrt(occupied), 3.0, side / 8.0);
  margin_ = static_cast<int>(reach_) + 3;
  distances_ = distances_to_occupied(footprint_, margin_);
}

std::vector<std::pair<Box, double>> RegionMap::frames() const {
  Box all{};
  for (const int axis : {0, 1}) {
    all.low[axis] = footprint_.origin[axis] - (margin_ - 1) * footprint_.step[axis];
    all.high[axis] = footprint_.origin[axis] + (side + margin_ - 1) * footprint_.step[axis];
  }
  if (!result_.scaling.sphere) return {{all, 0}};
  all.low[1] = std::max(all.low[1], -90.0);
  all.high[1] = std::min(all.high[1], 90.0);
  std::vector<std::pair<Box, double>> frames;
  const bool crosses = footprint_.origin[0] + side * footprint_.step[0] > 180 + footprint_.step[0];
  for (const double offset : {0.0, -360.0}) {
    const Box part{{std::max(all.low[0], -180 - offset), all.low[1]},
                   {std::min(all.high[0], 180 - offset), all.high[1]}};
    if (part.low[0] < part.high[0] && (offset == 0 || crosses)) frames.emplace_back(part, offset);
  }
  return frames;
}

RegionMap::Point RegionMap::point_of(Place place) const {
  const Scaling& scaling = result_.scaling;
  if (scaling.sphere) {
    constexpr double degree = std::numbers::pi / 180;
    const double ring = std::cos(place[1] * degree);
    return {ring * std::cos(place[0] * degree), ring * std::sin(place[0] * degree),
            std::sin(place[1] * degree)};
  }
  const double length = scaling.unit_length ? std::max(std::hypot(place[0], place[1]), 1e-300) : 1;
  return {place[0] / scaling.scale[footprint_.axes[0]] / length,
          place[1] / scaling.scale[footprint_.axes[1]] / length, 0};
}

double RegionMap::distance(const Point& a, const Point& b) const {
  const auto [x, y, z] = Point{a[0] - b[0], a[1] - b[1], a[2] - b[2]};
  return result_.metric == MetricKind::manhattan ? std::abs(x) + std::abs(y)
                                                 : std::sqrt(x * x + y * y + z * z);
}

/// A tie goes to the first site, so later ones count as slightly further. Rows on a grid, which
/// have many ties, then lie within their regions and not on their borders.
double RegionMap::distance_to(const Point& point, int site) const {
  return distance(point, sites_[site]) * (1 + 1e-7 * site);
}

int RegionMap::nearest(const Point& point, const std::vector<int>& sites) const {
  return std::ranges::min(sites, {}, [&](int site) { return distance_to(point, site); });
}

double RegionMap::beyond(Place place) const {
  const int width = side + 2 * margin_;
  const auto cell = [&](int axis) {
    return std::clamp(
        (place[axis] - footprint_.origin[axis]) / footprint_.step[axis] + margin_ - 0.5, 0.0,
        width - 1.001);
  };
  const double x = cell(0);
  const double y = cell(1);
  const double* const corner =
      &distances_[static_cast<std::size_t>(y) * width + static_cast<std::size_t>(x)];
  const auto across = [&](const double* row) {
    return std::lerp(row[0], row[1], x - std::floor(x));
  };
  return std::lerp(across(corner), across(corner + width), y - std::floor(y)) - reach_;
}

double RegionMap::cells_across(const Box& box) const {
  return std::hypot((box.high[0] - box.low[0]) / footprint_.step[0],
                    (box.high[1] - box.low[1]) / footprint_.step[1]);
}

std::vector<int> RegionMap::all_sites() const {
  std::vector<int> sites(sites_.size());
  std::iota(sites.begin(), sites.end(), 0);
  return sites;
}

std::vector<int> RegionMap::sites_for(const Box& box, const std::vector<int>& sites) const {
  // In a plane, a site that is further than another at all corners is so everywhere between them.
  // In a small box that is nearly true under any metric.
  constexpr double small_box = 16;
  if (cells_across(box) > small_box) return sites;
  const std::array corners = {point_of(box.low), point_of(box.high),
                              point_of({box.low[0], box.high[1]}),
                              point_of({box.high[0], box.low[1]})};
  const int best = nearest(point_of(box.middle()), sites);
  std::vector<int> kept;
  for (const int site : sites) {
    const auto is_nearer = [&](const Point& corner) {
      return distance_to(corner, site) <= distance_to(corner, best);
    };
    if (std::ranges::any_of(corners, is_nearer)) kept.push_back(site);
  }
  return kept;
}

bool RegionMap::holds_row(const Box& box) const {
  const auto first = std::ranges::lower_bound(rows_, box.low);
  return std::any_of(first, std::upper_bound(first, rows_.end(), box.high),
                     [&](Place row) { return row[1] >= box.low[1] && row[1] <= box.high[1]; });
}

bool RegionMap::is_too_coarse(const Box& box, const std::vector<int>& sites) const {
  const double cells = cells_across(box);
  const double outside = beyond(box.middle());
  if (outside > cells) return false;
  if (outside > -cells && cells > std::max(reach_ / 3, 1.5)) return true;
  const Point middle = point_of(box.middle());
  const std::vector<int>& regions = result_.sites.regions;
  const int own = regions[nearest(middle, sites)];
  double to_other = INFINITY;
  for (const int site : sites) {
    if (regions[site] != own) to_other = std::min(to_other, distance_to(middle, site));
  }
  if (std::isinf(to_other)) return false;
  // Borders bend where three sites meet. Between two they are straight only under Euclid's metric.
  const double size =
      std::max(distance(point_of(box.low), middle), distance(point_of(box.high), middle));
  // On a grid, a row may lie just where they meet.
  if (sites.size() > 2) return size > to_other / 512 || holds_row(box);
  if (result_.metric == MetricKind::manhattan) return size > to_other / 128;
  constexpr double most_degrees = 0.5;
  return result_.scaling.sphere && (cells > 4 || box.high[0] - box.low[0] > most_degrees);
}

int RegionMap::region_at(Place place, const std::vector<int>& sites) const {
  return beyond(place) > 0
             ? -1
             : result_.sites
                   .regions[sites.size() == 1 ? sites.front() : nearest(point_of(place), sites)];
}

}  // namespace shoal::io
