// The frame is cut into a quadtree that is fine where borders bend, and each leaf into a fan of
// triangles. A border crosses each edge whose ends are in different regions, at a place that
// bisection finds. Within a triangle those crossings can be joined in only one way, so the rings
// are simple.

#include "tracer.hpp"

#include <cmath>
#include <unordered_map>

namespace shoal::io {
namespace {

/// The corners of the leaves have whole coordinates up to this.
constexpr std::int64_t extent = 1 << 30;

struct Leaf {
  std::int64_t x;
  std::int64_t y;
  std::int64_t size;
  std::vector<int> sites;
};

class Tracer {
 public:
  Tracer(const RegionMap& map, const Box& frame) : map_(map), frame_(frame) {
    divide({0, 0, extent, map.all_sites()});
    for (const Leaf& leaf : leaves_) trace(leaf);
  }

  std::map<int, std::vector<Ring>> rings() && {
    std::map<int, std::vector<Ring>> rings;
    while (!next_.empty()) {
      const int region = next_.begin()->first.first;
      Ring& ring = rings[region].emplace_back();
      for (auto step = next_.begin(); step != next_.end();) {
        ring.push_back(places_[step->first.second]);
        const int to = step->second;
        next_.erase(step);
        step = next_.find({region, to});
      }
    }
    return rings;
  }

 private:
  /// A vertex is a corner or the middle of a leaf. Its place and its region are at its number.
  struct Vertex {
    std::int64_t x;
    std::int64_t y;
    int number;
  };

  [[nodiscard]] Place place_of(std::int64_t x, std::int64_t y) const {
    return {std::lerp(frame_.low[0], frame_.high[0], static_cast<double>(x) / extent),
            std::lerp(frame_.low[1], frame_.high[1], static_cast<double>(y) / extent)};
  }

  int add_place(Place place, int region) {
    places_.push_back(place);
    regions_.push_back(region);
    return static_cast<int>(places_.size()) - 1;
  }

  Vertex vertex_at(std::int64_t x, std::int64_t y, const Leaf& leaf) {
    const auto [entry, is_new] = vertices_.try_emplace(x << 31U | y);
    if (is_new)
      entry->second = add_place(place_of(x, y), map_.region_at(place_of(x, y), leaf.sites));
    return {x, y, entry->second};
  }

  void divide(Leaf leaf) {
    const auto [x, y, size] = std::tuple(leaf.x, leaf.y, leaf.size);
    const Box box{place_of(x, y), place_of(x + size, y + size)};
    leaf.sites = map_.sites_for(box, leaf.sites);
    // Places within a leaf must stay apart when they are rounded.
    const auto has_room = [&](int axis) {
      return box.high[axis] - box.low[axis] > 1e-9 * std::abs(box.high[axis]);
    };
    if (size > 2 && has_room(0) && has_room(1) && map_.is_too_coarse(box, leaf.sites)) {
      for (const int quarter : {0, 1, 2, 3})
        divide({x + quarter % 2 * size / 2, y + quarter / 2 * size / 2, size / 2, leaf.sites});
      return;
    }
    for (const int corner : {0, 1, 2, 3})
      vertex_at(x + corner % 2 * size, y + corner / 2 * size, leaf);
    leaves_.push_back(std::move(leaf));
  }

  void trace(const Leaf& leaf) {
    const auto at = [&](int right, int up) {
      return vertex_at(leaf.x + right * leaf.size / 2, leaf.y + up * leaf.size / 2, leaf);
    };
    const std::array corners = {at(0, 0), at(2, 0), at(2, 2), at(0, 2)};
    const Vertex middle = at(1, 1);
    for (int k = 0; k < 4; ++k) trace_side(corners[k], corners[(k + 1) % 4], middle, leaf);
  }

  /// A side is cut at the corners of any smaller leaves beside it.
  void trace_side(const Vertex& from, const Vertex& to, const Vertex& middle, const Leaf& leaf) {
    const std::int64_t x = (from.x + to.x) / 2;
    const std::int64_t y = (from.y + to.y) / 2;
    if (const auto found = vertices_.find(x << 31U | y); found != vertices_.end()) {
      const Vertex between{x, y, found->second};
      trace_side(from, between, middle, leaf);
      trace_side(between, to, middle, leaf);
      return;
    }
    trace_triangle({from.number, to.number, middle.number}, leaf);
    if (x % extent != 0 && y % extent != 0) return;
    // The edge of the frame is a border too.
    const int first = regions_[from.number];
    const int second = regions_[to.number];
    if (first == second) return link(first, from.number, to.number);
    const int cut = crossing(from.number, to.number, leaf);
    link(first, from.number, cut);
    link(second, cut, to.number);
  }

  /// The corners run anticlockwise. A region's border runs from the edge on which they leave it to
  /// the one on which they come back.
  void trace_triangle(const std::array<int, 3>& corners, const Leaf& leaf) {
    std::vector<std::pair<int, int>> leavings;  // the region that is left, and the crossing
    for (int k = 0; k < 3; ++k) {
      const int from = corners[k];
      const int to = corners[(k + 1) % 3];
      if (regions_[from] == regions_[to]) continue;
      const int cut = crossing(from, to, leaf);  // It may move regions_.
      leavings.emplace_back(regions_[from], cut);
    }
    if (leavings.size() == 2) {
      link(leavings[0].first, leavings[0].second, leavings[1].second);
      link(leavings[1].first, leavings[1].second, leavings[0].second);
    }
    if (leavings.size() < 3) return;
    Place mean{};
    for (const auto& [region, cut] : leavings)
      mean = {mean[0] + places_[cut][0] / 3, mean[1] + places_[cut][1] / 3};
    const int meeting = add_place(mean, -1);
    for (int k = 0; k < 3; ++k) {
      link(leavings[k].first, leavings[k].second, meeting);
      link(leavings[k].first, meeting, leavings[(k + 2) % 3].second);
    }
  }

  int crossing(int a, int b, const Leaf& leaf) {
    if (a > b) std::swap(a, b);
    const auto [entry, is_new] = crossings_.try_emplace(std::int64_t{a} << 31U | b);
    if (!is_new) return entry->second;
    const auto at = [&](double t) {
      return Place{std::lerp(places_[a][0], places_[b][0], t),
                   std::lerp(places_[a][1], places_[b][1], t)};
    };
    double t = 0.5;
    const double finest = regions_[a] < 0 || regions_[b] < 0 ? 1e-3 : 1e-10;
    for (double step = 0.25; step > finest; step /= 2)
      t += map_.region_at(at(t), leaf.sites) == regions_[a] ? step : -step;
    constexpr double clearance = 1e-4;
    return entry->second = add_place(at(std::clamp(t, clearance, 1 - clearance)), -1);
  }

  void link(int region, int from, int to) {
    if (region >= 0) next_[{region, from}] = to;
  }

  const RegionMap& map_;
  Box frame_;
  std::vector<Leaf> leaves_;
  std::vector<Place> places_;
  std::vector<int> regions_;
  std::unordered_map<std::int64_t, int> vertices_;   ///< by their coordinates
  std::unordered_map<std::int64_t, int> crossings_;  ///< by the ends of their edges
  /// For a region and a place on its border, the next place.
  std::map<std::pair<int, int>, int> next_;
};

}  // namespace

std::map<int, std::vector<Ring>> trace_borders(const RegionMap& map, const Box& frame) {
  return Tracer(map, frame).rings();
}

}  // namespace shoal::io
