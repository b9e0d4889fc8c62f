#pragma once

#include <optional>
#include <shoal/schema.hpp>

namespace shoal::cli {

/// A length of time, such as "5000" in the units of the times, or "90m" in seconds.
struct Duration {
  double value = 0;
  bool has_unit = false;
};

void parse_value(const std::string& text, Duration& duration);

/// Returns the duration in the units of the times, whose dates may have a `time_format`.
[[nodiscard]] std::optional<double> value_of(const std::optional<Duration>& duration,
                                             std::string_view time_format = "");

/// Throws InvalidArgument if the duration has a unit, and the times are not dates.
void check_unit(const std::string& option, const std::optional<Duration>& duration,
                const TimeColumn& time);

/// Parses a date or a number, whichever the times are.
[[nodiscard]] double parse_moment(const std::string& option, const std::string& text,
                                  const TimeColumn& time);

}  // namespace shoal::cli
