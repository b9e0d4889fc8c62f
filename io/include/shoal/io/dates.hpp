#pragma once

#include <optional>
#include <string_view>

namespace shoal::io {

/// Seconds since 1970 of an ISO 8601 date: "2024-03-09", "2024-03-09 14:30", "20240309T143000Z" or
/// "2024-03-09T14:30:00.25+01:00". Without a zone it is UTC.
[[nodiscard]] std::optional<double> parse_date(std::string_view text);

}  // namespace shoal::io
