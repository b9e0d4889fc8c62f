#pragma once

#include <shoal/region_finder.hpp>

namespace shoal::detail {

/// Copies the objects into a table, as io::RegionRun reads one from files, and leaves out the rows
/// that the rules of row_rules.hpp skip. All ranks call it together.
[[nodiscard]] ObjectTable table_from_memory(const ExecutionSpace& exec, const RegionData& data,
                                            const RegionFinderOptions& options,
                                            const Context& context);

}  // namespace shoal::detail
