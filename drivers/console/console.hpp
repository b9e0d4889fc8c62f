#pragma once

#include <cstdint>
#include <optional>
#include <shoal/diagnostics.hpp>
#include <shoal/text.hpp>
#include <string>
#include <vector>

#include <shoal/stopwatch.hpp>

namespace shoal::cli {

/// Writes to stdout on rank 0, and throws IoError if that fails.
void print(const std::string& text);

/// Writes one line to stderr, whatever bytes the text holds.
void print_message(const std::string& text);

/// Shows all that a run tells the user on stderr. Notes and warnings wait until the run has taken a
/// second or has succeeded, so that a quick failure prints its one line and nothing else. Only the
/// console of rank 0 shows anything.
class Console {
 public:
  explicit Console(bool quiet);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  /// Returns the Diagnostics to give the library, so that its messages and progress appear here.
  /// They must not be used once the console is gone.
  [[nodiscard]] const Diagnostics& diagnostics() const { return diagnostics_; }

  /// These two report progress that is not a count of rows. Call show_progress() whenever
  /// progress_is_due() returns true.
  [[nodiscard]] bool progress_is_due();
  void show_progress(const std::string& line);
  /// Shows the remaining messages, and reports that the run wrote `what` to `output`. `details`
  /// holds whole lines to print before that report.
  void finish(const std::string& what, const std::string& output, const std::string& details = {});

  [[nodiscard]] double seconds() const { return run_.seconds(); }

 private:
  void show_rows(const Progress& progress);
  void show_messages();
  void erase_progress();

  bool quiet_;
  bool terminal_;
  Stopwatch run_;
  Stopwatch activity_time_;
  std::optional<Activity> activity_;
  double next_progress_;
  bool progress_shown_ = false;
  std::vector<std::string> messages_;
  std::size_t shown_ = 0;
  Diagnostics diagnostics_;
};

/// Occupies stdin, stdout and stderr if they are closed, in such a way that using them fails. The
/// next file to be opened would otherwise take their place, and be written over.
void reserve_standard_streams();

}  // namespace shoal::cli
