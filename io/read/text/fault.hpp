#pragma once

#include "read/text/layout.hpp"

namespace shoal::io {

/// Says why a record of text is not a usable row.
struct Fault {
  enum class Kind {
    none,
    no_row,  ///< a blank line, or the header again
    comment,
    // These are skipped and counted.
    empty,
    totals,
    missing,
    range,
    // These are errors, unless --skip-bad-rows is given.
    text,
    width,
    quote
  };
  Kind kind = Kind::none;
  int column = 0;
  bool among_dates = false;
};

/// Returns the words that follow "file, line 7" in a message.
[[nodiscard]] std::string explain(Fault fault, const Record& record, const TextLayout& layout,
                                  const FileSchema& schema);

}  // namespace shoal::io
