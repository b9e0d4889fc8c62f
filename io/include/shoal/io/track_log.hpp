#pragma once

#include <shoal/stream_setup.hpp>

namespace shoal::io {

/// The lines of events.csv and tracks.csv without their headers, for a stream that runs in memory.
/// io::save() writes them.
struct TrackLog {
  std::string events;
  std::string tracks;

  void add(const Period& period, const TimeColumn& time);
};

/// Returns the lines in a folder, as far as they had come at its checkpoint `state`.
[[nodiscard]] TrackLog load_track_log(const std::string& folder, const ClustererState& state);

}  // namespace shoal::io
