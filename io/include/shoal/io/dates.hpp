#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace shoal::io {

/// Seconds since 1970 of an ISO 8601 date: "2024-03-09", "2024-03-09 14:30", "20240309T143000Z" or
/// "2024-03-09T14:30:00.25+01:00". Without a zone it is UTC.
[[nodiscard]] std::optional<double> parse_date(std::string_view text);

/// How a stream's rows are timed.
struct TimeColumn {
  std::string name;    ///< as the user gave it; empty where time is the row number
  bool dates = false;  ///< whether times are seconds since 1970

  /// A plain number, or a date in UTC to the microsecond.
  [[nodiscard]] std::string text(double time) const;
};

}  // namespace shoal::io
