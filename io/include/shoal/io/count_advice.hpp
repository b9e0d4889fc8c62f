#pragma once

#include <optional>
#include <shoal/macro_clusters.hpp>
#include <string>

namespace shoal::io {

/// What a user should know about the number of clusters, and the option to try. There is nothing to
/// say of a count that is clear and has no rival, or of the paper's rule.
[[nodiscard]] std::optional<std::string> count_advice(const ClusterTree& tree);

}  // namespace shoal::io
