#include "support/console.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iomanip>
#include <shoal/detail/message.hpp>
#include <shoal/io/output_file.hpp>
#include <sstream>
#include <utility>

#include <shoal/io/messages.hpp>
#include "job/job.hpp"

namespace shoal::cli {
namespace {

constexpr double long_run_seconds = 1;
constexpr double terminal_interval = 0.2;
constexpr double log_interval = 30;

/// A run does not fail because nobody reads its messages.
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
      next_progress_(terminal_ ? long_run_seconds : log_interval) {}

Console::~Console() { erase_progress(); }

void Console::note(const std::string& text) {
  if (!quiet_ && std::ranges::find(messages_, text) == messages_.end()) messages_.push_back(text);
}

void Console::warn(const std::string& text) {
  warnings_.push_back(text);
  messages_.push_back("warning: " + text);
}

void Console::collect() {
  detail::Message own;
  if (!leads_job()) own.write(std::exchange(messages_, {}), std::exchange(warnings_, {}));
  detail::Message all(job_ranks().joined(own.bytes()));
  for (int rank = 1; leads_job() && rank < job_ranks().size(); ++rank) {
    for (std::vector<std::string>* const list : {&messages_, &warnings_}) {
      std::vector<std::string> texts;
      all.read(texts);
      for (const std::string& text : texts) {
        if (std::ranges::find(*list, text) == list->end()) list->push_back(text);
      }
    }
  }
}

void Console::begin(const std::string& activity) {
  activity_ = activity;
  activity_time_ = {};
}

bool Console::progress_is_due() {
  const double now = seconds();
  if (now < long_run_seconds || !leads_job()) return false;
  show_messages();
  if (quiet_ || now < next_progress_) return false;
  // A job that runs for days logs a line every ten minutes.
  next_progress_ = now + (terminal_ ? terminal_interval : std::min(now, 20 * log_interval));
  return true;
}

void Console::progress(std::int64_t rows, std::optional<double> share) {
  if (!progress_is_due()) return;
  const double taken = activity_time_.seconds();
  std::string line = activity_ + ": " + counted(rows, "row") + ", " +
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

}  // namespace shoal::cli
