#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shoal::io {

/// A date that names no year lies in this one, which has a 29 February.
inline constexpr int assumed_year = 2000;

/// Reads the dates of one format with Howard Hinnant's date library. The library takes far longer
/// than all else in a row, so a date that differs from the last one only in the digits of its clock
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
    /// Two digits of the clock, which count `unit` seconds each and stay below `limit`.
    struct Digits {
      std::size_t at = 0;
      int unit = 0;
      int limit = 0;
    };

    std::int64_t seconds = 0;  ///< since 1970, without the fraction
    double fraction = 0;
    std::vector<Digits> clock;       ///< from left to right; it may lack the hour, or be empty
    std::int64_t clock_seconds = 0;  ///< what those digits add to `seconds`
    std::size_t clock_end = 0;       ///< where they, and any fraction, end
  };

 private:
  [[nodiscard]] std::optional<double> with_other_clock(std::string_view text) const;

  std::string format_;
  std::string last_text_;
  Moment last_;
};

}  // namespace shoal::io
