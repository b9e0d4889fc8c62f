#include "options/duration.hpp"

#include <array>
#include <cmath>
#include <shoal/errors.hpp>

#include <shoal/io/dates.hpp>
#include <shoal/text.hpp>
#include "options/values.hpp"

namespace shoal::cli {

void parse_value(const std::string& text, Duration& duration) try {
  constexpr std::array<std::pair<std::string_view, double>, 7> units = {
      {{"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86'400}, {"w", 604'800}, {"", 1}}};
  for (const auto& [unit, seconds] : units) {
    if (!text.ends_with(unit)) continue;
    parse_value(text.substr(0, text.size() - unit.size()), duration.value);
    duration = {duration.value * seconds, !unit.empty()};
    if (duration.value < 0 || std::isinf(duration.value)) throw InvalidArgument(text);
    return;
  }
} catch (const InvalidArgument&) {
  throw InvalidArgument(
      excerpt(text) +
      " is no length of time: a number from 0 up, alone or with ms, s, m, h, d or w");
}

std::optional<double> value_of(const std::optional<Duration>& duration,
                               std::string_view time_format) {
  if (!duration) return std::nullopt;
  return duration->value * (duration->has_unit ? 1 : io::plain_duration_unit(time_format));
}

void check_unit(const std::string& option, const std::optional<Duration>& duration,
                const TimeColumn& time) {
  if (!duration || !duration->has_unit || time.dates) return;
  throw InvalidArgument(option + " takes a unit only where --time holds dates; give a plain " +
                        (time.name.empty() ? "number of rows" : "number, in the column's units"));
}

double parse_moment(const std::string& option, const std::string& text, const TimeColumn& time) {
  if (const auto date = io::parse_date_in_any_form(text); date && time.dates) return *date;
  if (time.dates) {
    throw InvalidArgument(option + ": " + excerpt(text) +
                          " is not a date such as 2024-03-09T14:30Z");
  }
  try {
    double number = 0;
    parse_value(text, number);
    return number;
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(option + ": " + error.what() + ", as the times of this stream are");
  }
}

}  // namespace shoal::cli
