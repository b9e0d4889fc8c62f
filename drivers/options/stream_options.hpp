#pragma once

#include <shoal/io/stream_run.hpp>

#include "options/common_options.hpp"
#include "options/duration.hpp"

namespace shoal::cli {

/// A call of `shoal stream`.
struct StreamCall {
  io::StreamRunOptions run;
  StreamClustererOptions clusterer;
  CommonOptions common;
  std::optional<Duration> max_lateness, expire_after, snapshot_every, half_life, track_every;

  /// Throws InvalidArgument for what can be seen to be wrong only once the input is open.
  void check_against(const StreamSetup& setup) const;
};

/// Returns nothing if the help was asked for.
[[nodiscard]] std::optional<StreamCall> parse_stream(const Arguments& arguments);

/// Adds the options of the offline phase, which `shoal macro` has too.
void add_peaks_options(CommandLine& line, PeaksOptions& peaks);

}  // namespace shoal::cli
