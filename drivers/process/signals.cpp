#include "process/signals.hpp"

#include <csignal>
#include <initializer_list>
#include <shoal/io/output_file.hpp>

namespace shoal::cli {
namespace {

std::atomic<bool> interrupted = false;

void end_without_litter(int signal) {
  io::OutputFile::abandon_all();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// A signal that is ignored, as under nohup, stays ignored.
void set_handler(std::initializer_list<int> signals, void (*handler)(int)) {
  for (const int signal : signals) {
    if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace

void handle_signals() {
  set_handler({SIGPIPE, SIGXFSZ}, SIG_IGN);
  set_handler({SIGINT, SIGTERM, SIGHUP}, end_without_litter);
}

const std::atomic<bool>* catch_interrupts() {
  set_handler({SIGINT, SIGTERM, SIGHUP, SIGUSR1}, [](int /*signal*/) { interrupted = true; });
  return &interrupted;
}

}  // namespace shoal::cli
