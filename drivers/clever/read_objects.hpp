#pragma once

#include "clever/clever_options.hpp"
#include "clever/object_table.hpp"
#include "support/console.hpp"

namespace shoal::cli {

/// On all ranks together. Each gets its shard of the call's input, or all of it if the runs are
/// spread. `saved` gets the columns, the classes, the metric and an unscaled scaling.
[[nodiscard]] ObjectTable read_objects(const CleverCall& call, const io::ReadOptions& options,
                                       Console& console, io::SavedRegions& saved);

}  // namespace shoal::cli
