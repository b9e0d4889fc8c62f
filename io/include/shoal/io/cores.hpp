#pragma once

// These functions find out how many cores the process may use, and let a thread use all of them.

#include <filesystem>
#include <optional>

namespace shoal::io {

/// Returns the CPU time that this process's control groups allow, in cores, rounded up. Containers
/// are limited in this way, and no affinity mask shows it. /proc and /sys are looked for under
/// `root`.
[[nodiscard]] std::optional<int> core_quota(const std::filesystem::path& root = "/");

/// Returns how many threads this process can keep running. That is the number of cores that its
/// threads may run on, capped by its quota.
[[nodiscard]] int usable_cores();

/// Lets the calling thread run on any core of the process. Under OMP_PROC_BIND the first thread is
/// bound to one core, and threads that it starts inherit that.
void unbind_thread();

}  // namespace shoal::io
