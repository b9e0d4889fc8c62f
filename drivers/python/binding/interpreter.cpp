#include "interpreter.hpp"

#include <nanobind/nanobind.h>
#include <pthread.h>

#include <future>
#include <optional>
#include <thread>

namespace shoal::python {
namespace {

namespace nb = nanobind;
using namespace std::chrono_literals;

std::atomic<int> calls = 0;  ///< those that have given up the GIL, and will want it back
std::atomic<bool> is_exiting = false;
thread_local bool leads_exit = false;

bool is_abandoned() { return is_exiting && !leads_exit; }

void run_heeding_signals(const Work& work) {
  std::atomic<bool> stop = false;
  std::optional<nb::python_error> raised;
  std::future<void> done = std::async(std::launch::async, work, std::cref(stop));
  while (!stop && done.wait_for(50ms) != std::future_status::ready) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) raised.emplace();
    stop = raised || is_abandoned();
  }
  done.wait();
  if (raised) throw std::move(*raised);
  done.get();
}

}  // namespace

void without_gil(const Work& work, bool is_long) {
  static const std::atomic<bool> never = false;
  std::exception_ptr failure;
  ++calls;
  {
    const nb::gil_scoped_release release;
    try {
      if (!is_abandoned()) is_long ? run_heeding_signals(work) : work(never);
    } catch (...) {
      failure = std::current_exception();
    }
    // Python would end this thread as it took the GIL, in a way that C++ code does not survive.
    if (is_abandoned()) {
      --calls;
      while (true) std::this_thread::sleep_for(1h);
    }
  }
  --calls;
  if (failure) std::rethrow_exception(failure);
}

void stop_work_at_exit() {
  ::pthread_atfork(nullptr, nullptr, [] { calls = 0; });
  nb::module_::import_("atexit").attr("register")(nb::cpp_function([] {
    leads_exit = true;
    is_exiting = true;
    const nb::gil_scoped_release release;
    while (calls > 0) std::this_thread::sleep_for(1ms);
  }));
}

}  // namespace shoal::python
