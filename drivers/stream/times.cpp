#include "stream/times.hpp"

#include <array>
#include <cmath>
#include <shoal/errors.hpp>

#include <shoal/io/messages.hpp>
#include "support/command_line.hpp"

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

std::optional<double> length_of(const std::string& option, const std::optional<Duration>& duration,
                                const io::TimeColumn& time) {
  if (!duration) return {};
  if (duration->has_unit && !time.dates) {
    throw InvalidArgument(option + " takes a unit only where --time holds dates; give a plain " +
                          (time.name.empty() ? "number of rows" : "number, in the column's units"));
  }
  return duration->value;
}

double moment_of(const std::string& option, const std::string& text, const io::TimeColumn& time) {
  if (const auto date = io::parse_date(text); date && time.dates) return *date;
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

std::string span_text(double from, double to, const io::TimeColumn& time) {
  if (!time.name.empty()) return "from " + time.text(from) + " to " + time.text(to);
  return "from row " + time.text(std::floor(from) + 1) + " to " + time.text(std::floor(to));
}

}  // namespace shoal::cli
