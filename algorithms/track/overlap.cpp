#include "overlap.hpp"

#include <shoal/detail/memory.hpp>
#include <shoal/nearest.hpp>

#include "line_tests.hpp"

namespace shoal::detail {

void Grouped::add(const Cloud& part) {
  cloud.append(part);
  group.resize(cloud.size(), groups++);
}

std::vector<int> Grouped::nearest_groups(const ExecutionSpace& exec, const Cloud& points) const {
  if (points.size() == 0) return {};
  const auto on_device = [&](const Cloud& all) {
    return upload_rows(exec, "shoal::track::points", all.points, all.dims);
  };
  const auto index = allocate<Vector<int>>(exec, "shoal::track::nearest", points.size());
  const Matrix<double> rows = on_device(points);
  NearestCentres search(exec, on_device(cloud));
  search.find(rows, index);
  std::vector<int> nearest = to_vector(exec, index);
  for (int& i : nearest) i = group[std::max(i, 0)];
  return nearest;
}

Overlap::Overlap(const ExecutionSpace& exec, const Grouped& now, const Grouped& earlier)
    : clusters_(now.parts()), from_(now.groups), going_to_(earlier.groups) {
  const std::vector<int> sources = earlier.nearest_groups(exec, now.cloud);
  for (int i = 0; i < now.cloud.size(); ++i)
    from_[now.group[i]][sources[i]] += now.cloud.weights[i];
  const std::vector<int> targets = now.nearest_groups(exec, earlier.cloud);
  for (int i = 0; i < earlier.cloud.size(); ++i) {
    going_to_[earlier.group[i]][targets[i]].append(earlier.cloud.point(i),
                                                   earlier.cloud.weights[i]);
  }
  for (const std::map<int, Cloud>& parts : going_to_) {
    const auto& [c, most] =
        *std::ranges::max_element(parts, {}, [](const auto& part) { return part.second.weight(); });
    destinations_.push_back(touch(clusters_[c], most) ? c : -1);
  }
}

double Overlap::weight_from(int c, int e) const {
  const auto found = from_[c].find(e);
  return found == from_[c].end() ? 0 : found->second;
}

int Overlap::source(int c) const {
  return std::ranges::max_element(from_[c], {}, [](const auto& part) { return part.second; })
      ->first;
}

double Overlap::inherited(int c, int e) const {
  const auto found = going_to_[e].find(c);
  return found != going_to_[e].end() && touch(clusters_[c], found->second) ? found->second.weight()
                                                                           : 0;
}

}  // namespace shoal::detail
