#pragma once

// How Shoal's work shares the process with Python: its lock, its signals and its exit.

#include <atomic>
#include <functional>

namespace shoal::python {

/// Work that may end early once the flag is set.
using Work = std::function<void(const std::atomic<bool>& stop)>;

/// Does the work without the GIL. Long work runs on another thread while this one heeds signals, so
/// that Ctrl-C stops it and then raises KeyboardInterrupt.
void without_gil(const Work& work, bool is_long);

/// Has Python's exit wait until the work of daemon threads has stopped.
void stop_work_at_exit();

}  // namespace shoal::python
