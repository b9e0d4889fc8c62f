#pragma once

#include <optional>
#include <shoal/io/dates.hpp>

namespace shoal::cli {

/// A length of time: "5000" in the units of the times, or "90m" in seconds.
struct Duration {
  double value = 0;
  bool has_unit = false;
};

void parse_value(const std::string& text, Duration& duration);

/// In the units of the times. Throws InvalidArgument for a unit, unless they are dates.
[[nodiscard]] std::optional<double> length_of(const std::string& option,
                                              const std::optional<Duration>& duration,
                                              const io::TimeColumn& time);

/// A date or a number, whichever the times are.
[[nodiscard]] double moment_of(const std::string& option, const std::string& text,
                               const io::TimeColumn& time);

/// "from 2024-03-09T14:00:00Z to 2024-03-09T15:00:00Z", or "from row 1 to 500".
[[nodiscard]] std::string span_text(double from, double to, const io::TimeColumn& time);

}  // namespace shoal::cli
