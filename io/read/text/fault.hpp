#pragma once

#include "read/text/layout.hpp"

namespace shoal::io {

/// What keeps a record from being a row.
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
    // These are errors, but for --skip-bad-rows.
    text,
    width,
    quote
  };
  Kind kind = Kind::none;
  int column = 0;
  bool among_dates = false;
};

/// The words that follow "file, line 7" in a message.
[[nodiscard]] std::string explain(Fault fault, const Record& record, const Layout& layout,
                                  const Schema& schema);

}  // namespace shoal::io
