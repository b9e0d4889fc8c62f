#include "console/console.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <shoal/io/output_file.hpp>
#include <utility>

#include "process/job.hpp"

namespace shoal::cli {
namespace {

constexpr double long_run_seconds = 1;
constexpr double terminal_interval = 0.2;
constexpr double log_interval = 30;

/// Ignores write errors, since a run should not fail just because nobody reads its messages.
void to_stderr(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

std::string duration(double seconds) {
  if (seconds < 100) return fixed(std::ceil(seconds), 0) + " s";
  if (seconds < 6000) return fixed(seconds / 60, 0) + " min";
  return fixed(seconds / 3600, 1) + " h";
}

}  // namespace

void print(const std::string& text) {
  if (!leads_job()) return;
  io::OutputFile out("-");
  out.write(text);
  out.commit();
}

void print_message(const std::string& text) { to_stderr("shoal: " + printable(text) + '\n'); }

Console::Console(bool quiet)
    : quiet_(quiet),
      terminal_(::isatty(STDERR_FILENO) == 1),
      next_progress_(terminal_ ? long_run_seconds : log_interval),
      diagnostics_(
          [this](Severity severity, const std::string& text) {
            if (severity == Severity::warning) messages_.push_back("warning: " + text);
            if (severity == Severity::note && !quiet_) messages_.push_back(text);
          },
          [this](const Progress& progress) { show_rows(progress); }) {}

Console::~Console() { erase_progress(); }

bool Console::progress_is_due() {
  const double now = seconds();
  if (now < long_run_seconds || !leads_job()) return false;
  show_messages();
  if (quiet_ || now < next_progress_) return false;
  // In a log the interval grows with the run's age, up to one line every ten minutes.
  next_progress_ = now + (terminal_ ? terminal_interval : std::min(now, 20 * log_interval));
  return true;
}

void Console::show_rows(const Progress& progress) {
  constexpr std::array names = {"reading", "measuring", "clustering", "assigning", "generating"};
  const auto [activity, rows, share] = progress;
  if (std::exchange(activity_, activity) != activity) {
    activity_time_ = {};
    return;
  }
  if (!progress_is_due()) return;
  const double taken = activity_time_.seconds();
  std::string line = std::string(names.at(static_cast<int>(activity))) + ": " +
                     counted(rows, "row") + ", " +
                     grouped(std::llround(static_cast<double>(rows) / taken)) + " a second";
  if (share.value_or(0) > 0) {
    line += ", " + fixed(100 * *share, 0) + "%, " + duration(taken * (1 / *share - 1)) + " left";
  }
  show_progress(line);
}

void Console::show_progress(const std::string& line) {
  if (terminal_) {
    to_stderr('\r' + line + "\x1b[K");
    progress_shown_ = true;
  } else {
    print_message(line);
  }
}

void Console::finish(const std::string& what, const std::string& output,
                     const std::string& details) {
  erase_progress();
  show_messages();
  if (quiet_ || output == "-" || !leads_job()) return;
  to_stderr(details + "wrote " + what + " to " + printable(output) + " in " + fixed(seconds(), 2) +
            " s\n");
}

void Console::show_messages() {
  for (; leads_job() && shown_ < messages_.size(); ++shown_) {
    erase_progress();
    print_message(messages_[shown_]);
  }
}

void Console::erase_progress() {
  if (progress_shown_) to_stderr("\r\x1b[K");
  progress_shown_ = false;
}

void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // A new descriptor gets the lowest free number.
    if (::fcntl(stream, F_GETFD) < 0)
      ::open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace shoal::cli
