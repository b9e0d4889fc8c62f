#pragma once

// Recognises how a column's dates are written, among the forms that people use.

#include <string>
#include <vector>

namespace shoal::io {

using Texts = std::vector<std::string>;

/// Returns how many of the texts are dates in a format, which is empty for ISO 8601.
[[nodiscard]] std::size_t count_dates(const Texts& texts, const std::string& format);

/// Returns the usual formats that read the most of the texts, and at least one. There are several
/// if the texts do not tell the day from the month. Dates of digits alone are not among them.
[[nodiscard]] Texts likely_formats(const Texts& texts);

/// Returns a format such as %Y%m%d if nearly all these numbers are dates of recent centuries, which
/// counters and Unix times are not. Otherwise the result is empty.
[[nodiscard]] std::string packed_format(const Texts& texts);

}  // namespace shoal::io
