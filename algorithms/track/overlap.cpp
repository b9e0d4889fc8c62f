#include "overlap.hpp"

#include <shoal/detail/memory.hpp>
#include <shoal/nearest.hpp>

#include "line_tests.hpp"

namespace shoal::detail {
namespace {

int heaviest(const std::map<int, Cloud>& parts) {
  return std::ranges::max_element(parts, {}, [](const auto& part) { return part.second.weight(); })
      ->first;
}

}  // namespace

void Grouped::add(const Cloud& part) {
  cloud.append(part);
  group.resize(cloud.size(), groups++);
}

std::vector<int> nearest_points(const ExecutionSpace& exec, const Cloud& points,
                                const Cloud& among) {
  if (points.size() == 0) return {};
  const auto on_device = [&](const Cloud& all) {
    return upload_rows(exec, "shoal::track::points", all.points, all.dims);
  };
  const auto index = allocate<Vector<int>>(exec, "shoal::track::nearest", points.size());
  const Matrix<double> rows = on_device(points);
  NearestCentres search(exec, on_device(among));
  search.find(rows, index);
  std::vector<int> nearest = to_vector(exec, index);
  for (int& i : nearest) i = std::max(i, 0);
  return nearest;
}

std::vector<int> Grouped::nearest_groups(const ExecutionSpace& exec, const Cloud& points) const {
  std::vector<int> nearest = nearest_points(exec, points, cloud);
  for (int& i : nearest) i = group[i];
  return nearest;
}

Overlap::Overlap(const ExecutionSpace& exec, const Grouped& now, const Grouped& earlier)
    : clusters_(now.parts()), from_(now.groups), going_to_(earlier.groups) {
  const std::vector<int> sources = earlier.nearest_groups(exec, now.cloud);
  for (int i = 0; i < now.cloud.size(); ++i)
    from_[now.group[i]][sources[i]].append(now.cloud.point(i), now.cloud.weights[i]);
  const std::vector<int> targets = now.nearest_groups(exec, earlier.cloud);
  for (int i = 0; i < earlier.cloud.size(); ++i) {
    going_to_[earlier.group[i]][targets[i]].append(earlier.cloud.point(i),
                                                   earlier.cloud.weights[i]);
  }
  for (int e = 0; e < earlier.groups; ++e) {
    const int c = heaviest(going_to_[e]);
    // An outlying cluster does not touch the whole of a large one that has taken it in.
    const Cloud& most = going_to_[e][c];
    const bool goes_on =
        touch(clusters_[c], most) || (from_[c].contains(e) && touch(from_[c][e], most));
    destinations_.push_back(goes_on ? c : -1);
  }
}

double Overlap::weight_from(int c, int e) const {
  const auto found = from_[c].find(e);
  return found == from_[c].end() ? 0 : found->second.weight();
}

double Overlap::weight_kept(int e) const {
  double weight = 0;
  for (const auto& [c, earlier] : going_to_[e]) {
    const auto now = from_[c].find(e);
    if (now != from_[c].end() && touch(now->second, earlier)) weight += now->second.weight();
  }
  return weight;
}

int Overlap::source(int c) const { return heaviest(from_[c]); }

double Overlap::inherited(int c, int e) const {
  const auto found = going_to_[e].find(c);
  return found != going_to_[e].end() && touch(clusters_[c], found->second) ? found->second.weight()
                                                                           : 0;
}

}  // namespace shoal::detail
