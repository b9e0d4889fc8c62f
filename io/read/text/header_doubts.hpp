#pragma once

// The tops of files that can be read in two ways. Each is a DataError that names the option
// which settles it.

#include "read/text/layout.hpp"

namespace shoal::io {

using Rows = std::vector<const SampleRow*>;

[[nodiscard]] inline bool are_adjacent(const SampleRow& upper, const SampleRow& lower) {
  return upper.text.data() + upper.text.size() == lower.text.data();
}

[[noreturn]] void fail_two_headers(const std::string& input, const SampleRow& upper,
                                   const SampleRow& lower);
[[noreturn]] void fail_header_width(const std::string& input, const SampleRow& header,
                                    const Split& split);

/// For a sample without numbers: it may hold comments and a header, but no more.
void require_no_rows(TextHead& head, std::string_view sample, const Split& split);

/// For a table in which no header was found: its first row must not be one after all, and its
/// commas must not be decimal. `title` is the line above `data`, or null. Where nothing in the
/// file can tell, it adds to `notes`.
void require_plain_start(const std::string& input, const Split& split, const SampleRow* title,
                         const Rows& data, const ReadOptions& options,
                         std::vector<std::string>& notes);

}  // namespace shoal::io
