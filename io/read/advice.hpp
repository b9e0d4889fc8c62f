#pragma once

// Composes the options that messages advise, so that they work when they are pasted into a shell.

#include "read/decoder.hpp"

namespace shoal::io {

/// Returns printable text as one word of a shell, in quotes if it needs them.
[[nodiscard]] std::string shell_word(std::string_view text);

/// Returns an option such as "--columns x,y" or "--columns 2-40".
[[nodiscard]] std::string columns_option(const std::vector<int>& columns, const FileSchema& schema);

/// Moves out of `columns`, and returns, those with so many gaps that too many of `rows` would be
/// lost. `gaps` has a count for each column, and `lost` rows are lost in any case.
std::vector<int> take_gappy_columns(std::vector<int>& columns,
                                    const std::vector<std::int64_t>& gaps, std::int64_t lost,
                                    std::int64_t rows);

}  // namespace shoal::io
