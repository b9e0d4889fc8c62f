#include "k_means.hpp"

namespace shoal::detail {
namespace {

/// Puts the mean of a task's points in vector 1, and returns their total weight.
KOKKOS_FUNCTION double centre(const GroupTeam& team, const WeightedPoints& points, int count,
                              const int* members) {
  team.centre_between(members[0], members[0]);
  return team.average(
      team.vector(1), count, [&](int m) { return members[m]; },
      [&](int m) { return points.weight[members[m]]; });
}

KOKKOS_FUNCTION double squares_about(const GroupTeam& team, const WeightedPoints& points, int i,
                                     const double* mean) {
  return points.weight[i] * team.over_coordinates([&](int k) {
    const Pack<double> deviation = team.offset(i, k) - load<double>(mean + k);
    return deviation * deviation;
  });
}

/// Writes a record for each task: the mean, the rows, and the sum of squares.
struct MeasureGroup {
  WeightedPoints points;
  double* records;

  KOKKOS_FUNCTION void operator()(const GroupTeam& team, const GroupTask& task,
                                  const int* members) const {
    const int dims = points.rows.dims;
    double* const record = records + std::int64_t{task.number} * (dims + 2);
    const double rows = centre(team, points, task.count, members);
    const auto squares = team.sum<double>(
        task.count, [&](int m) { return squares_about(team, points, members[m], team.vector(1)); });
    team.each(dims, [&](int k) { record[k] = team.vector(0)[k] + team.vector(1)[k]; });
    if (!team.leads()) return;
    record[dims] = rows;
    record[dims + 1] = squares;
  }
};

/// Runs 2-means on one group. The plane between the halves first turns about the group's mean,
/// which sets it across the widest direction whatever strays there are. Then it moves as in Lloyd's
/// algorithm.
struct Bisect {
  static constexpr int turns = 5;
  static constexpr int moves = 3;

  WeightedPoints points;
  int* sides;

  KOKKOS_FUNCTION void operator()(const GroupTeam& team, const GroupTask& task,
                                  const int* members) const {
    double* const pivot = team.vector(1);
    double* const normal = team.vector(2);
    double* const means[2] = {team.vector(3), team.vector(4)};
    int* const side = sides + task.first;
    centre(team, points, task.count, members);
    const int farthest = members[team.best(
        task.count, [&](int m) { return squares_about(team, points, members[m], pivot); })];
    team.fill(normal,
              [&](int k) { return points.rows.row(farthest)[k] - team.vector(0)[k] - pivot[k]; });
    team.each(task.count, [&](int m) { side[m] = 0; });

    for (int step = 0; step < turns + moves; ++step) {
      const int moved = team.sum<int>(task.count, [&](int m) {
        const double height = team.over_coordinates([&](int k) {
          return (team.offset(members[m], k) - load<double>(pivot + k)) * load<double>(normal + k);
        });
        const int before = side[m];
        side[m] = height > 0 ? 1 : 0;
        return side[m] != before ? 1 : 0;
      });
      if (moved == 0 && (step == 0 || step >= turns)) return;
      if (moved == 0) step = turns - 1;
      for (int s = 0; s < 2 && moved > 0; ++s) {
        team.average(
            means[s], task.count, [&](int m) { return members[m]; },
            [&](int m) { return side[m] == s ? points.weight[members[m]] : 0; });
      }
      team.fill(normal, [&](int k) { return means[1][k] - means[0][k]; });
      if (step >= turns - 1)
        team.fill(pivot, [&](int k) { return (means[0][k] + means[1][k]) / 2; });
    }
  }
};

}  // namespace

std::vector<GroupMean> KMeans::means(const std::vector<Group>& groups) {
  for (const Group& group : groups) launcher_.add(group);
  const int dims = points_.rows.dims;
  const std::size_t size = groups.size() * (dims + 2);
  double* const records = records_.at_least(launcher_.exec(), size);
  const std::vector<double> values =
      launcher_.run("shoal::peaks::group_means", MeasureGroup{points_, records}, records, size);
  std::vector<GroupMean> means;
  for (auto record = values.begin(); record != values.end(); record += dims + 2) {
    means.push_back({record[dims], record[dims + 1], {record, record + dims}});
  }
  return means;
}

std::vector<std::array<Group, 2>> KMeans::bisect(const std::vector<Group>& groups) {
  for (const Group& group : groups) launcher_.add(group);
  const std::size_t size = launcher_.points();
  int* const sides = sides_.at_least(launcher_.exec(), size);
  const std::vector<int> side =
      launcher_.run("shoal::peaks::bisect", Bisect{points_, sides}, sides, size);
  std::vector<std::array<Group, 2>> halves(groups.size());
  std::size_t at = 0;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    for (const int i : groups[g]) halves[g].at(side[at++]).push_back(i);
  }
  return halves;
}

}  // namespace shoal::detail
