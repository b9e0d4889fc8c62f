#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace shoal::io {

/// A date that names no year lies in this one, which has a 29 February.
inline constexpr int assumed_year = 2000;

/// Reads the dates of one format with Howard Hinnant's date library. The library takes far longer
/// than all else in a row, so a date that differs from the last one only in its minutes and seconds
/// is worked out from that one. Each thread therefore needs a parser of its own.
class DateParser {
 public:
  /// `format` comes from normal_format(), or is empty for ISO 8601. If it has a day but no hour,
  /// any usual time of day may follow. A fraction may follow the seconds, and a zone the time.
  explicit DateParser(std::string format) : format_(std::move(format)) {}

  /// Returns the seconds since 1970, or nothing if the whole text is not such a date.
  [[nodiscard]] std::optional<double> parse(std::string_view text);

  /// A date, and where its text has the parts that change from row to row.
  struct Moment {
    std::int64_t seconds = 0;  ///< since 1970, without the fraction
    double fraction = 0;
    int past_hour = 0;          ///< what the minutes and seconds add to `seconds`
    std::size_t minute_at = 0;  ///< 0 unless the minutes have two digits
    std::size_t second_at = 0;  ///< likewise
    std::size_t end = 0;        ///< the end of the last of these, or of the fraction
  };

 private:
  [[nodiscard]] std::optional<double> within_last_hour(std::string_view text) const;

  std::string format_;
  std::string last_text_;
  Moment last_;
};

}  // namespace shoal::io
