#pragma once

#include "read/source.hpp"

namespace shoal::io {

/// The columns that the options ask for in the first input. Adds a note if it had to choose.
[[nodiscard]] Selection select_columns(Source& source, const ReadOptions& options);

/// The same columns in a later input.
[[nodiscard]] Selection match_columns(const Schema& first, const Selection& selection,
                                      const Schema& later);

/// Every numeric column but `label` and a row counter. Throws DataError if one of them is unfit.
[[nodiscard]] std::vector<int> automatic_columns(Source& source, int label,
                                                 const std::vector<int>& values);

/// Whether a column does no more than number the rows.
[[nodiscard]] bool is_row_counter(const Schema& schema, int column, const Profile& profile);

}  // namespace shoal::io
