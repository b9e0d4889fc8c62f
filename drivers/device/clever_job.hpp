#pragma once

// CLEVER's work on the device, behind a header without Kokkos. Each function needs a Runtime.

#include "clever/clever_options.hpp"
#include "clever/object_table.hpp"
#include "support/input.hpp"

namespace shoal::cli {

/// `saved` comes with its columns, its metric and an unscaled scaling, and gets the fitted scaling,
/// the reward in force and the regions. Uses up the table's numbers; returns each object's region.
[[nodiscard]] std::vector<int> find_regions(const CleverCall& call, ObjectTable& table,
                                            const CleverControl& control, io::SavedRegions& saved);

void label_rows(const io::SavedRegions& saved, Input& input,
                const std::function<void(const io::RowLabels&)>& take);

}  // namespace shoal::cli
