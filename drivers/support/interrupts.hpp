#pragma once

#include <atomic>
#include <csignal>

namespace shoal::cli {

inline std::atomic<bool> interrupted = false;

/// From here on, a signal sets `interrupted` and does not end the program. A repeated one changes
/// nothing, since `timeout` and job schedulers send several. It may reach only some ranks, so they
/// must agree before they act on it.
inline void catch_interrupts() {
  void (*const note)(int) = [](int /*signal*/) { interrupted = true; };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1}) {
    if (std::signal(signal, note) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace shoal::cli
