#pragma once

// These functions choose among the columns of a table in memory, such as a data frame, by the rules
// for a file. They count columns from 0.

#include <shoal/diagnostics.hpp>

namespace shoal::io {

/// The choice of columns looks at this many first rows.
inline constexpr int sample_rows = 1000;

/// Returns the columns that a list of names, numbers from 1 and ranges stands for, as --columns
/// takes it.
[[nodiscard]] std::vector<int> find_columns(const std::vector<std::string>& names,
                                            const std::string& list);

/// Returns the columns that are clustered when none are named, and warns of those that it leaves
/// out. `samples` has the first values of each numeric column, with NaN for a missing one. Throws
/// DataError if a column that has no other role looks like an id or a time.
[[nodiscard]] std::vector<int> choose_columns(
    const std::vector<std::string>& names,
    const std::vector<std::optional<std::vector<double>>>& samples,
    const std::vector<int>& other_roles, const Diagnostics& diagnostics);

}  // namespace shoal::io
