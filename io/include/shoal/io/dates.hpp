#pragma once

#include <optional>
#include <string_view>

namespace shoal::io {

/// Parses an ISO 8601 date into seconds since 1970, and returns nothing for other text. It accepts
/// forms such as "2024-03-09", "2024-03-09 14:30", "20240309T143000Z" and
/// "2024-03-09T14:30:00.25+01:00". A date without a zone is in UTC.
[[nodiscard]] std::optional<double> parse_date(std::string_view text);

/// Also accepts the other forms that TableReader recognises, such as "20240309" or "9 Mar 2024", if
/// the text has a year and can be read in only one way.
[[nodiscard]] std::optional<double> parse_date_in_any_form(std::string_view text);

/// Returns the seconds that a duration without a unit counts in, for dates in this
/// TableReader::time_format(). That is a day for dates such as 20240309, which look like a count of
/// days, and otherwise 1.
[[nodiscard]] double plain_duration_unit(std::string_view time_format);

}  // namespace shoal::io
