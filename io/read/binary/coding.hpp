#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace shoal::io {

/// Says how numbers count time from a date.
struct TimeUnits {
  double origin = 0;  ///< in seconds since 1970
  double seconds = 1;

  [[nodiscard]] double to_date(double count) const { return origin + count * seconds; }
};

/// Parses the CF conventions' units of time, such as "days since 1990-1-1". It returns nothing
/// unless the unit has a fixed length and the calendar is the real one.
[[nodiscard]] std::optional<TimeUnits> parse_time_units(std::string_view units,
                                                        std::string_view calendar);

/// Says how stored numbers stand for values. The steps apply in the order of the members.
struct Coding {
  std::vector<double> missing;
  /// Integers that are stored with the wrong sign are brought into [least, least + modulus).
  double least = 0;
  double modulus = 0;
  double scale = 1;
  double offset = 0;
  std::optional<TimeUnits> time;  ///< applies only where the values are read as dates

  [[nodiscard]] bool changes_values() const {
    return !missing.empty() || modulus != 0 || scale != 1 || offset != 0;
  }
  /// Decodes `rows` runs of `run` adjacent numbers, which lie `stride` apart.
  void decode(double* values, std::size_t rows, std::size_t run, std::size_t stride) const;
};

}  // namespace shoal::io
