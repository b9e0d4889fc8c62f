#pragma once

// These functions measure how well clusters agree with known classes.

#include <cstdint>
#include <shoal/stream_result.hpp>
#include <span>

namespace shoal {

// Both measures take a row-major table that counts the rows of each class in each cluster, such as
// StreamModel::class_counts or ClusterTotals::class_counts. They throw InvalidArgument if it is
// ragged or counts no row.

/// Returns the share of rows that belong to their cluster's commonest class.
[[nodiscard]] double purity(std::span<const std::int64_t> counts, int classes);

/// Returns Hubert and Arabie's adjusted Rand index (ARI). It is 1 if clusters and classes agree,
/// and near 0 if they are unrelated.
[[nodiscard]] double adjusted_rand_index(std::span<const std::int64_t> counts, int classes);

/// Returns the purity and ARI of a stream's result, or nothing if none of its rows had a label.
[[nodiscard]] std::optional<Quality> measure_quality(const StreamResult& result);

}  // namespace shoal
