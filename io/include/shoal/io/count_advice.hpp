#pragma once

#include <optional>
#include <shoal/macro_clusters.hpp>
#include <shoal/stream_result.hpp>
#include <string>

namespace shoal::io {

/// Returns advice for the user on the number of clusters, with an option to try where one would
/// help. There is none under the paper's rule, and usually none for an automatic count with no
/// alternative.
[[nodiscard]] std::optional<std::string> count_advice(const ClusterTree& tree);

/// Returns what a user should know if the latest rows have other clusters than the whole stream.
[[nodiscard]] std::optional<std::string> change_advice(const StreamResult& result);

}  // namespace shoal::io
