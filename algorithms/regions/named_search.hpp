#pragma once

#include <shoal/region_finder.hpp>

namespace shoal::detail {

/// Puts the regions that CLEVER has found into the search's result.
void take_regions(const PreparedSearch& search, const CleverResult& found);

/// Runs the search that the result names, and tests its regions.
void run_named(PreparedSearch& search, ObjectTable& table, const Context& context);

}  // namespace shoal::detail
