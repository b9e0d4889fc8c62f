#pragma once

// From the micro-clusters of a stream to its result. All ranks make these calls together.

#include <shoal/stream.hpp>
#include <shoal/stream_result.hpp>
#include <shoal/stream_setup.hpp>

namespace shoal::detail {

/// What a result is made from. `record` describes the stream, but need not hold its state.
struct ResultSource {
  const ExecutionSpace& exec;
  const ClustererState& record;
  const Stream& stream;
  const PeaksOptions& peaks;
  const Context& context;
};

/// The clusters of some micro-clusters, and the options that gave them.
struct Grouping {
  MacroClusters clusters;
  PeaksOptions options;
  std::string warning;  ///< if those are not the options that were asked for
};

/// A count that the micro-clusters cannot meet must not cost the user a pass over a long stream,
/// so the automatic count then takes its place. One rank may call this alone.
[[nodiscard]] Grouping group_micro_clusters(const ExecutionSpace& exec, const StreamModel& micro,
                                            PeaksOptions options);

/// Returns the clusters of all rows. It warns of the rows that were skipped or lay far out.
[[nodiscard]] StreamResult result_of_stream(const ResultSource& source);

/// Returns the clusters of a window, and warns if that differs much from the one asked for.
[[nodiscard]] StreamResult result_of_window(const ResultSource& source,
                                            const WindowOptions& options);

}  // namespace shoal::detail
