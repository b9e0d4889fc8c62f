#pragma once

#include <array>
#include <string_view>

namespace shoal::io {

/// micro_clusters.csv begins with these columns. The reader knows them, so that such a file can be
/// clustered again.
inline constexpr std::array<std::string_view, 7> micro_cluster_columns = {
    "id", "weight", "radius", "density", "distance", "cluster", "outlier"};

/// Where weights are not counts of rows, a table has the counts in a further column of this name.
inline constexpr std::string_view count_column = "row_count";

}  // namespace shoal::io
