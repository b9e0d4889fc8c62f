#pragma once

#include <filesystem>
#include <optional>

namespace shoal::io {

/// The CPU time that the control groups of this process allow, in cores, rounded up. Containers are
/// limited in this way, which no affinity mask shows. /proc and /sys are looked for under `root`.
[[nodiscard]] std::optional<int> core_quota(const std::filesystem::path& root = "/");

/// How many threads this process can keep running: the cores of its threads, within its quota.
[[nodiscard]] int usable_cores();

/// Lets the calling thread run on any core of the process. Under OMP_PROC_BIND the first thread is
/// bound to one core, and threads that it starts inherit that.
void unbind_thread();

}  // namespace shoal::io
