#include <cmath>

#include "results/reports.hpp"
#include "results/summary_json.hpp"
#include "tracer.hpp"

namespace shoal::io {
namespace {

/// Returns twice the area of the triangle, which is positive if it runs anticlockwise.
double turn(Place a, Place b, Place c) {
  return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

double area_of(const Ring& ring) {
  double sum = 0;
  for (std::size_t i = 2; i < ring.size(); ++i) sum += turn(ring[0], ring[i - 1], ring[i]);
  return sum / 2;
}

bool encloses(const Ring& ring, Place place) {
  bool is_inside = false;
  Place from = ring.back();
  for (const Place& to : ring) {
    if ((from[1] > place[1]) != (to[1] > place[1]) &&
        (turn(from, to, place) > 0) == (to[1] > from[1]))
      is_inside = !is_inside;
    from = to;
  }
  return is_inside;
}

/// Returns a closed ring without the places at which it runs straight on.
Json positions_of(const Ring& ring, double offset, const Footprint& footprint) {
  constexpr double least_angle = 1e-7;
  const auto length = [&](Place a, Place b) {
    return std::hypot((b[0] - a[0]) / footprint.step[0], (b[1] - a[1]) / footprint.step[1]);
  };
  Ring kept = {ring.front()};
  for (std::size_t i = 1; i < ring.size(); ++i) {
    const Place next = ring[(i + 1) % ring.size()];
    const double bend =
        std::abs(turn(kept.back(), ring[i], next)) / footprint.step[0] / footprint.step[1];
    if (bend > least_angle * length(kept.back(), ring[i]) * length(ring[i], next))
      kept.push_back(ring[i]);
  }
  if (kept.size() < 3) kept = ring;
  kept.push_back(kept.front());
  for (Place& place : kept) place[0] += offset;
  return kept;
}

/// Appends a polygon for each outer ring, with the holes that lie directly within it.
void add_polygons(std::vector<Ring> rings, double offset, const Footprint& footprint,
                  Json& polygons) {
  std::ranges::stable_sort(rings, {}, area_of);
  const auto outer = std::ranges::upper_bound(rings, 0.0, {}, area_of);
  const std::size_t before = polygons.size();
  for (auto ring = outer; ring != rings.end(); ++ring)
    polygons.push_back(Json::array({positions_of(*ring, offset, footprint)}));
  for (auto hole = rings.begin(); hole != outer; ++hole) {
    const auto around = std::find_if(
        outer, rings.end(), [&](const Ring& ring) { return encloses(ring, hole->front()); });
    if (around != rings.end())
      polygons[before + (around - outer)].push_back(positions_of(*hole, offset, footprint));
  }
}

}  // namespace

void write_geojson(const RegionResult& result, OutputFile& out) {
  const Footprint& footprint = result.sample.footprint;
  if (footprint.occupied.empty()) return;
  const RegionMap map(result);
  const RegionTable table = region_table(result);
  std::vector<Json> polygons(table.rows.size(), Json::array());
  for (const auto& [frame, offset] : map.frames()) {
    for (auto& [region, rings] : trace_borders(map, frame))
      add_polygons(std::move(rings), offset, footprint, polygons[region]);
  }
  out.write(R"({"type":"FeatureCollection","features":[)");
  for (std::size_t r = 0; r < table.rows.size(); ++r) {
    Json feature = {{"type", "Feature"}, {"properties", Json::object()}, {"geometry", nullptr}};
    for (std::size_t k = 0; k < table.names.size(); ++k) {
      std::visit([&](const auto& cell) { feature["properties"][table.names[k]] = cell; },
                 table.rows[r][k]);
    }
    if (!polygons[r].empty())
      feature["geometry"] = {{"type", "MultiPolygon"}, {"coordinates", std::move(polygons[r])}};
    out.write((r == 0 ? "\n" : ",\n") +
              feature.dump(-1, ' ', false, Json::error_handler_t::replace));
  }
  out.write("\n]}\n");
}

}  // namespace shoal::io
