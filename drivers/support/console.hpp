#pragma once

#include <cstdint>
#include <optional>
#include <shoal/text.hpp>
#include <string>
#include <vector>

#include <shoal/stopwatch.hpp>

namespace shoal::cli {

/// Writes to stdout on rank 0, and throws IoError if that fails.
void print(const std::string& text);

/// Writes one line to stderr, whatever bytes the text holds.
void print_message(const std::string& text);

/// All that a run tells the user on stderr. Notes and warnings wait until the run has taken a
/// second or has succeeded, so that a quick failure prints its one line and nothing else. Only the
/// console of rank 0 shows anything.
class Console {
 public:
  explicit Console(bool quiet);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  /// A note that was made before, as in a first pass, is not repeated.
  void note(const std::string& text);
  /// Shown under --quiet too.
  void warn(const std::string& text);
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// On all ranks together: passes their notes and warnings on to rank 0.
  void collect();

  /// Names what progress() counts from now on.
  void begin(const std::string& activity);
  /// `share` is how much of the activity is done, if that is known.
  void progress(std::int64_t rows, std::optional<double> share);
  /// For progress that is not a count of rows: show a line whenever one is due.
  [[nodiscard]] bool progress_is_due();
  void show_progress(const std::string& line);
  /// Ends a run that wrote `what` to `output`. `details` are whole lines.
  void finish(const std::string& what, const std::string& output, const std::string& details = {});

  [[nodiscard]] double seconds() const { return run_.seconds(); }

 private:
  void show_messages();
  void erase_progress();

  bool quiet_;
  bool terminal_;
  Stopwatch run_;
  Stopwatch activity_time_;
  std::string activity_;
  double next_progress_;
  bool progress_shown_ = false;
  std::vector<std::string> messages_;
  std::size_t shown_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace shoal::cli
