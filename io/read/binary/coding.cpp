#include "read/binary/coding.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <shoal/io/dates.hpp>
#include <shoal/text.hpp>
#include <string>
#include <utility>

namespace shoal::io {
namespace {

constexpr double day = 86400;

std::optional<double> seconds_in(const std::string& unit) {
  static constexpr std::array<std::pair<std::string_view, double>, 8> units = {{
      {" weeks week ", 7 * day},
      {" days day d ", day},
      {" hours hour hrs hr h ", 3600},
      {" minutes minute mins min ", 60},
      {" seconds second secs sec s ", 1},
      {" milliseconds millisecond msecs msec ms ", 1e-3},
      {" microseconds microsecond usecs usec us ", 1e-6},
      {" nanoseconds nanosecond ns ", 1e-9},
  }};
  for (const auto& [names, seconds] : units) {
    if (names.find(' ' + unit + ' ') != std::string_view::npos) return seconds;
  }
  return {};
}

/// Turns a date such as "1-1-1 0:0:0.0 -6:00" into ISO 8601.
std::string padded(std::string_view date) {
  std::string text;
  while (!date.empty()) {
    const std::size_t digits = std::min(date.find_first_not_of("0123456789"), date.size());
    const std::size_t width = text.empty() ? 4 : text.back() == '.' ? 0 : 2;
    if (digits > 0 && digits < width) text.append(width - digits, '0');
    if (date[0] != ' ' || !text.ends_with(' ')) text += date.substr(0, std::max(digits, 1UL));
    date.remove_prefix(std::max(digits, 1UL));
  }
  if (text.size() == 4) text += "-01";
  if (text.size() == 7) text += "-01";
  // The offset from UTC may lack its sign.
  if (text.ends_with(" 00:00") && std::ranges::count(text, ':') > 1) text.resize(text.size() - 6);
  return text;
}

/// Returns how many days later a date falls if it is Julian than if it is Gregorian.
int julian_lag(std::string_view date) {
  const int year = static_cast<int>(parse_count(date.substr(0, 4)).value_or(0)) -
                   (date.substr(5, 2) <= "02" ? 1 : 0);
  return year / 100 - year / 400 - 2;
}

}  // namespace

std::optional<TimeUnits> parse_time_units(std::string_view units, std::string_view calendar) {
  constexpr std::string_view since = " since ";
  units = trimmed(units);
  const std::size_t at = folded(units).find(since);
  if (at == std::string::npos) return {};
  const std::string kind = folded(calendar);
  const bool is_mixed = kind.empty() || kind == "standard" || kind == "gregorian";
  const std::string date = padded(trimmed(units.substr(at + since.size())));
  const std::optional<double> seconds = seconds_in(folded(units.substr(0, at)));
  const std::optional<double> origin = parse_date(date);
  if (!seconds || !origin || !(is_mixed || kind == "proleptic_gregorian")) return {};
  const bool is_julian = is_mixed && date < "1582-10-15";
  return TimeUnits{*origin + (is_julian ? day * julian_lag(date) : 0), *seconds};
}

void Coding::decode(double* values, std::size_t rows, std::size_t run, std::size_t stride) const {
  if (!changes_values()) return;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t k = 0; k < run; ++k) {
      double value = values[row * stride + k];
      for (const double mark : missing) value = value == mark ? NAN : value;
      if (modulus != 0) value -= modulus * std::floor((value - least) / modulus);
      values[row * stride + k] = value * scale + offset;
    }
  }
}

}  // namespace shoal::io
