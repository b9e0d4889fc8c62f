#pragma once

// Runs a kernel on many groups of points at once, with a team for each.

#include "dendrogram.hpp"
#include "group_team.hpp"

namespace shoal::detail {

/// Device memory that grows to the largest size that is asked for.
template <class T>
class Scratch {
 public:
  T* at_least(const ExecutionSpace& exec, std::size_t count) {
    if (values_.size() < count) {
      values_ = allocate<Vector<T>>(exec, "shoal::peaks::scratch", count + count / 2);
    }
    return values_.data();
  }

 private:
  Vector<T> values_;
};

/// Says which of the teams that share one task this is.
struct TeamShare {
  int own = 0;
  int teams = 1;
};

/// Describes one team's work, which is a run of the launch's list of points.
struct GroupTask {
  int number;  ///< the team's index within its launch
  int first;   ///< where its points begin in that list
  int count;
  /// For a pair of groups, these say how many of the points belong to the first, and which link
  /// joins the two.
  int first_count;
  int contact[2];
  TeamShare share;
};

/// The kernel that calls body(team, task, points) for every task of a launch.
template <class Body>
struct EachTask {
  PaddedRows rows;
  const int* staged;  ///< the tasks, and then their points
  int tasks;
  int teams_per_task;
  double* memory;
  Body body;

  static constexpr int task_ints = sizeof(GroupTask) / sizeof(int);

  KOKKOS_FUNCTION void operator()(const SoloTeam& team, int number) const {
    GroupTask task = reinterpret_cast<const GroupTask*>(staged)[number / teams_per_task];
    task.number = number;
    task.share = {number % teams_per_task, teams_per_task};
    body(GroupTeam(team, rows, memory + number * GroupTeam::room(rows.width())), task,
         staged + std::int64_t{tasks} * task_ints + task.first);
  }
};

/// Collects tasks on the host, and launches them together.
class GroupLauncher {
 public:
  GroupLauncher(const ExecutionSpace& exec, const WeightedPoints& points)
      : exec_(exec), rows_(points.rows), most_points_(std::size_t{2} * points.count) {}

  [[nodiscard]] const ExecutionSpace& exec() const { return exec_; }
  [[nodiscard]] std::size_t points() const { return points_.size(); }
  /// Tells whether to launch before adding more, which keeps the memory in proportion to the
  /// points.
  [[nodiscard]] bool is_full() const { return points() >= most_points_; }

  void add(const Group& first, const Group& second = {}, int from = 0, int to = 0) {
    tasks_.push_back({0,
                      static_cast<int>(points_.size()),
                      static_cast<int>(first.size() + second.size()),
                      static_cast<int>(first.size()),
                      {from, to}});
    points_.insert(points_.end(), first.begin(), first.end());
    points_.insert(points_.end(), second.begin(), second.end());
  }

  /// Runs the tasks, forgets them, and returns the `count` results that `body` wrote at `results`.
  template <class Body, class T>
  std::vector<T> run(const char* label, const Body& body, const T* results, std::size_t count,
                     int teams_per_task = 1) {
    if (tasks_.empty()) return {};
    const auto tasks = static_cast<int>(tasks_.size());
    const auto* const heads = reinterpret_cast<const int*>(tasks_.data());
    points_.insert(points_.begin(), heads, heads + tasks_.size() * EachTask<Body>::task_ints);
    int* const staged = staged_.at_least(exec_, points_.size());
    copy_n<MemorySpace, Kokkos::HostSpace>(exec_, staged, points_.data(), points_.size());
    const int teams = tasks * teams_per_task;
    double* const memory = memory_.at_least(exec_, teams * GroupTeam::room(rows_.width()));
    run_teams(label, exec_, teams,
              EachTask<Body>{rows_, staged, tasks, teams_per_task, memory, body});
    std::vector<T> values = download(exec_, results, count);
    tasks_.clear();
    points_.clear();
    return values;
  }

 private:
  ExecutionSpace exec_;
  PaddedRows rows_;
  std::size_t most_points_;
  std::vector<GroupTask> tasks_;
  std::vector<int> points_;
  Scratch<int> staged_;
  Scratch<double> memory_;
};

}  // namespace shoal::detail
