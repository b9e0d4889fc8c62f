#pragma once

#include "read/text/layout.hpp"

namespace shoal::io {

/// Says why a record of text is not a usable row.
struct Fault {
  enum class Kind {
    none,
    no_row,  ///< a blank line, or the header again
    comment,
    // These are skipped and counted, and the first three are spared from the limit on that.
    empty,
    totals,
    listed,  ///< a value that --missing lists
    missing,
    range,
    // These are errors, unless --skip-bad-rows is given.
    text,
    long_label,
    width,
    quote
  };
  Kind kind = Kind::none;
  int column = 0;
};

/// Returns the words that follow "file, line 7" in a message.
[[nodiscard]] std::string explain(Fault fault, const Record& record, const TextLayout& layout,
                                  const FileSchema& schema, const Selection& selection);

/// Says that a label is longer than max_label_bytes.
[[nodiscard]] std::string long_label(std::string_view label);

}  // namespace shoal::io
