#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <shoal/host_communicator.hpp>
#include <string>
#include <vector>

namespace shoal {

/// A note says what Shoal chose or passed over. A warning says that the result may mislead.
enum class Severity : std::uint8_t { note, warning };

enum class Activity : std::uint8_t { reading, measuring, clustering, assigning, generating };

struct Progress {
  Activity activity = Activity::reading;
  std::int64_t rows = 0;
  std::optional<double> share;  ///< how much of the activity is done, if that is known
};

/// Carries notes, warnings and progress from the library to its caller's functions. Shoal prints
/// nothing by itself. Copies of this object share one log, from which a result takes its warnings.
class Diagnostics {
 public:
  using MessageHandler = std::function<void(Severity, const std::string&)>;
  using ProgressHandler = std::function<void(const Progress&)>;

  Diagnostics() : Diagnostics(nullptr) {}
  explicit Diagnostics(MessageHandler on_message, ProgressHandler on_progress = {});

  /// A note that was made before, as in a first pass over a file, is not repeated.
  void note(const std::string& text) const;
  void warn(const std::string& text) const;
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// Names the activity whose rows progress() counts from now on.
  void begin(Activity activity) const;
  void progress(std::int64_t rows, std::optional<double> share) const;

  /// Returns an object with the same handlers, and with a copy of the log that goes its own way.
  [[nodiscard]] Diagnostics branch() const;

  /// Passes the new messages of the other ranks on to rank 0. All ranks call it together.
  void collect(const HostCommunicator& ranks) const;

 private:
  struct Log;

  void add(Severity severity, const std::string& text) const;
  void add_unless_known(Severity severity, const std::string& text) const;

  std::shared_ptr<Log> log_;
};

/// The surroundings of a run. The default is one process, which is told nothing and never stopped.
struct Context {
  /// The ranks that share the work. They all make each call together, with the same options.
  HostCommunicator ranks;
  Diagnostics diagnostics;
  /// Setting this flag, as a signal handler may, makes a long call end early and keep its work.
  const std::atomic<bool>* interrupted = nullptr;

  [[nodiscard]] bool is_interrupted() const { return interrupted != nullptr && *interrupted; }
};

}  // namespace shoal
