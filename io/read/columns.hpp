#pragma once

// Turns the options that name columns into a Selection, for the first input and for later ones.

#include "read/decoder.hpp"

namespace shoal::io {

/// Returns the columns that the options ask for in the first input. Adds a note if it had to
/// choose.
[[nodiscard]] Selection select_columns(Decoder& decoder, const ReadOptions& options);

/// Finds the same columns in a later input.
[[nodiscard]] Selection match_columns(const FileSchema& first, const Selection& selection,
                                      const FileSchema& later);

struct AutomaticColumns {
  std::vector<int> used;
  std::vector<int> empty;  ///< those that were left out for their gaps
  std::string note;        ///< it says what was chosen
};

/// Returns the numeric columns, except `label`, `values`, a row counter, columns of classes and
/// mostly empty ones. Throws DataError if one of them looks unfit for clustering and is not `kept`,
/// or if none is left.
[[nodiscard]] AutomaticColumns automatic_columns(const FileSchema& schema,
                                                 const std::vector<ColumnProfile>& profiles,
                                                 int label, const std::vector<int>& values,
                                                 const std::vector<int>& kept);

/// Tells whether a column does no more than number the rows.
[[nodiscard]] bool is_row_counter(const FileSchema& schema, int column,
                                  const ColumnProfile& profile);

}  // namespace shoal::io
