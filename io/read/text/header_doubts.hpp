#pragma once

// Checks for files whose first lines can be read in two ways. Each such case throws a DataError
// that names the option which settles it.

#include "read/text/layout.hpp"

namespace shoal::io {

using SampleRows = std::vector<const SampleRow*>;

[[nodiscard]] inline bool are_adjacent(const SampleRow& upper, const SampleRow& lower) {
  return upper.text.data() + upper.text.size() == lower.text.data();
}

[[noreturn]] void fail_two_headers(const std::string& input, const SampleRow& upper,
                                   const SampleRow& lower);
[[noreturn]] void fail_header_width(const std::string& input, const SampleRow& header,
                                    const SampleSplit& split);

/// Checks a sample without numbers, which may hold comments and a header, but nothing more.
void require_no_rows(TextHead& head, std::string_view sample, const SampleSplit& split);

/// Checks a table in which no header was found: its first row must not look like one, and its
/// commas must not be decimal. `title` is the line above `data`, or null. If nothing in the file
/// can decide, it adds to `notes`.
void require_plain_start(const std::string& input, const SampleSplit& split, const SampleRow* title,
                         const SampleRows& data, const ReadOptions& options,
                         std::vector<std::string>& notes);

}  // namespace shoal::io
