#include <sched.h>

#include <algorithm>
#include <fstream>
#include <shoal/io/cores.hpp>

#include <shoal/io/messages.hpp>

namespace shoal::io {
namespace {

namespace fs = std::filesystem;

/// Returns the cores on which any thread of this process may run.
cpu_set_t process_cores() {
  cpu_set_t all{};
  sched_getaffinity(0, sizeof all, &all);
  std::error_code error;
  for (fs::directory_iterator task("/proc/self/task", error), end; task != end;
       task.increment(error)) {
    const auto id = static_cast<pid_t>(parse_count(task->path().filename().native()).value_or(0));
    cpu_set_t own{};
    if (sched_getaffinity(id, sizeof own, &own) == 0) CPU_OR(&all, &all, &own);
  }
  return all;
}

/// Returns one control group's CPU quota in cores, if it has one. Version 2 of cgroups keeps the
/// quota and the period in one file, and version 1 in two. They write "no limit" as "max" and -1.
std::optional<int> quota_of(const fs::path& group) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  std::ifstream(group / "cpu.max") >> quota >> period;
  std::ifstream(group / "cpu.cfs_quota_us") >> quota;
  std::ifstream(group / "cpu.cfs_period_us") >> period;
  if (quota <= 0 || period <= 0) return {};
  return static_cast<int>(std::min<std::int64_t>(1 + (quota - 1) / period, CPU_SETSIZE));
}

}  // namespace

std::optional<int> core_quota(const fs::path& root) {
  std::optional<int> least;
  std::ifstream groups(root / "proc/self/cgroup");
  // A line is "NUMBER:CONTROLLERS:PATH", with no controllers in version 2.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && (',' + controllers + ',').find(",cpu,") == std::string::npos) {
      continue;
    }
    const fs::path mount = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
    // The limits of the parent groups apply too. A container may see its own group as the top one.
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      if (const auto quota = quota_of(mount / group))
        least = std::min(*quota, least.value_or(*quota));
      if (group.empty()) break;
    }
  }
  return least;
}

int usable_cores() {
  const cpu_set_t cores = process_cores();
  return std::clamp(CPU_COUNT(&cores), 1, core_quota().value_or(CPU_SETSIZE));
}

void unbind_thread() {
  const cpu_set_t cores = process_cores();
  sched_setaffinity(0, sizeof cores, &cores);
}

}  // namespace shoal::io
