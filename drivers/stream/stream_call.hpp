#pragma once

#include <shoal/io/checkpoint.hpp>

#include "device/jobs.hpp"
#include "stream/times.hpp"
#include "support/common_options.hpp"
#include "support/geometry.hpp"

namespace shoal::cli {

/// The command line of `shoal stream`.
class StreamCall {
 public:
  StreamCall();
  StreamCall(const StreamCall&) = delete;
  StreamCall& operator=(const StreamCall&) = delete;

  /// False if the help was asked for.
  [[nodiscard]] bool parse(const Arguments& arguments);

  /// Under --resume, before the input is opened: takes over how the earlier run read its rows.
  void read_like(const io::Checkpoint& earlier);
  /// Once the input is open: completes `job`, and returns the record that the run starts from.
  /// Throws InvalidArgument if the call contradicts `earlier`.
  [[nodiscard]] io::Checkpoint settle(const StreamInput& input,
                                      std::optional<io::Checkpoint> earlier, Console& console);

  [[nodiscard]] StreamInput::Plan input_plan() const;

  Arguments inputs;
  std::string output;
  io::ReadOptions read;
  StreamJob job;
  CommonOptions common;
  bool resume = false;
  std::optional<Duration> checkpoint_every;

 private:
  void require_same_method(const io::Checkpoint& earlier) const;
  void require_same_columns(const io::Checkpoint& earlier, const StreamInput& input) const;

  CommandLine line_;
  bool merge_by_time_ = false;
  std::optional<Metric> metric_;
  std::optional<Duration> expire_after_, snapshot_every_, max_lateness_;
};

/// The options of density peaks, which `shoal macro` has too.
void add_peaks_options(CommandLine& line, PeaksOptions& peaks);

}  // namespace shoal::cli
