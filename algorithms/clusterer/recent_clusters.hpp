#pragma once

#include <shoal/stream.hpp>
#include <shoal/stream_result.hpp>

namespace shoal::detail {

/// Describes the clusters of a stream's latest rows, if those of its result mislead about them:
/// the rows have moved over time, or a cluster has stopped taking any. All ranks call it together.
[[nodiscard]] std::optional<RecentClusters> recent_clusters(const ExecutionSpace& exec,
                                                            const Stream& stream,
                                                            const StreamResult& result);

}  // namespace shoal::detail
