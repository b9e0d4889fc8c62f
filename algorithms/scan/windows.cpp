#include "windows.hpp"

#include <numbers>
#include <shoal/detail/scheduler.hpp>

namespace shoal::detail {
namespace {

struct Shape {
  double aspect;
  int angles;
};
constexpr std::array<Shape, 4> shapes = {{{1, 1}, {2, 4}, {4, 8}, {8, 12}}};
constexpr double growth = 1.4;

/// Gives every cell two coordinates in a plane through a centre, from distances alone. They are
/// exact for points in a plane, and in more dimensions the plane is one of many.
struct Plane {
  std::vector<double> u;
  std::vector<double> v;

  Plane(const Cells& cells, int centre) {
    const std::span<const double> near = cells.distances_from(centre);
    const auto towards = [&](int other) {
      const std::span<const double> far = cells.distances_from(other);
      std::vector<double> along(cells.size());
      for (int c = 0; c < cells.size() && near[other] > 0; ++c) {
        along[c] = ((near[c] - far[c]) * (near[c] + far[c]) / near[other] + near[other]) / 2;
      }
      return along;
    };
    const std::vector<int> around = least_of(near, std::min(cells.size(), 8 + cells.size() / 16));
    u = towards(around.back());
    const auto off_the_line = [&](int c) { return near[c] * near[c] - u[c] * u[c]; };
    const int second = std::ranges::max(around, {}, off_the_line);
    const double height = std::sqrt(off_the_line(second));
    v = towards(second);
    for (int c = 0; c < cells.size(); ++c) {
      v[c] = height > 1e-6 * near[second] ? (v[c] * near[second] - u[c] * u[second]) / height : 0;
    }
  }
};

/// Returns keys that order the cells as the ellipses of one shape and angle take them in.
std::vector<double> elliptic_keys(std::span<const double> distances, const Plane& plane,
                                  double aspect, double angle) {
  const double cosine = std::cos(angle);
  const double sine = std::sin(angle);
  std::vector<double> keys(distances.size());
  for (std::size_t c = 0; c < keys.size(); ++c) {
    const double squared = distances[c] * distances[c];
    const double along = cosine * plane.u[c] + sine * plane.v[c];
    keys[c] = squared + (aspect * aspect - 1) * std::fmax(squared - along * along, 0.0);
  }
  return keys;
}

}  // namespace

Windows::Windows(const ExecutionSpace& exec, const Cells& among, int elliptic) {
  const int count = among.size();
  // Large windows around nearby centres are nearly the same, so size times centres is at most this.
  const int cover = 128 * elliptic;
  elliptic = std::min(elliptic, count);
  const auto add_sweep = [&](int centre, const Shape& shape, int centres) {
    const int longest = std::min(cover / (centre + 1), count - count / 4);
    Sweep sweep{static_cast<int>(cells.size()), static_cast<int>(windows.size()), 0};
    for (int size = shape.angles == 1 ? 1 : std::min(3, longest); size <= longest;
         size = std::max(size + 1, static_cast<int>(std::lround(size * growth)))) {
      windows.push_back({size, -std::log(shape.angles * std::min(centres, cover / size))});
    }
    sweep.end_window = static_cast<int>(windows.size());
    sweeps.push_back(sweep);
    cells.resize(cells.size() + windows.back().size);
  };
  for (int centre = 0; centre < count; ++centre) add_sweep(centre, shapes[0], count);
  for (int centre = 0; centre < elliptic; ++centre) {
    for (const Shape& shape : std::span(shapes).subspan(1)) {
      for (int angle = 0; angle < shape.angles; ++angle) add_sweep(centre, shape, elliptic);
    }
  }

  const auto fill = [&](const Sweep& sweep, std::span<const double> keys) {
    std::ranges::copy(least_of(keys, windows[sweep.end_window - 1].size),
                      cells.begin() + sweep.first_cell);
  };
  const std::size_t ellipses = (sweeps.size() - count) / elliptic;
  // The stride deals the few centres that have ellipses evenly among the threads.
  const int stride = static_cast<int>(divide_up(count, elliptic));
  for_each_on_host(
      "shoal::scan::windows", exec, std::int64_t{stride} * elliptic, [&](std::int64_t item) {
        const auto centre = static_cast<int>(item % stride * elliptic + item / stride);
        if (centre >= count) return;
        fill(sweeps[centre], among.distances_from(centre));
        if (centre >= elliptic) return;
        const Plane plane(among, centre);
        const Sweep* sweep = &sweeps[count + centre * ellipses];
        for (const Shape& shape : std::span(shapes).subspan(1)) {
          for (int angle = 0; angle < shape.angles; ++angle) {
            fill(*sweep++, elliptic_keys(among.distances_from(centre), plane, shape.aspect,
                                         std::numbers::pi * angle / shape.angles));
          }
        }
      });
}

}  // namespace shoal::detail
