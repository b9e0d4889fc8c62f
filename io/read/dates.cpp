#include <charconv>
#include <chrono>
#include <cmath>
#include <shoal/io/dates.hpp>

#include <shoal/io/messages.hpp>

namespace shoal::io {
namespace {

/// Takes a date's fields from the front of its text.
struct Fields {
  std::string_view rest;
  bool valid = true;

  [[nodiscard]] bool at_digit() const { return !rest.empty() && rest[0] >= '0' && rest[0] <= '9'; }

  bool skip(char mark) {
    const bool found = rest.starts_with(mark);
    if (found) rest.remove_prefix(1);
    return found;
  }

  int number(int digits, int most) {
    int value = 0;
    for (; digits > 0 && at_digit(); --digits, rest.remove_prefix(1)) {
      value = 10 * value + (rest[0] - '0');
    }
    valid = valid && digits == 0 && value <= most;
    return value;
  }

  /// Takes the minutes or the seconds, and returns 0 if they are left out.
  int sixtieths(int most) { return skip(':') || at_digit() ? number(2, most) : 0; }

  double fraction() {
    if (!skip('.') && !skip(',')) return 0;
    valid = valid && at_digit();
    double digits = 0;
    double power = 1;
    for (; at_digit(); power *= 10) digits = 10 * digits + number(1, 9);
    return digits / power;
  }

  /// Takes the time zone, and returns the seconds by which it is ahead of UTC.
  int zone() {
    skip(' ');
    if (rest == "Z" || rest == "z" || rest == "UTC") rest = {};
    const int sign = skip('-') ? -1 : skip('+') ? 1 : 0;
    if (sign == 0) return 0;
    const int hours = number(2, 23);
    return sign * 60 * (60 * hours + sixtieths(59));
  }
};

}  // namespace

std::optional<double> parse_date(std::string_view text) {
  using namespace std::chrono;
  Fields fields{trimmed(text)};
  const year y(fields.number(4, 9999));
  const bool dashed = fields.skip('-');
  const month m(fields.number(2, 12));
  if (fields.skip('-') != dashed) return {};
  const year_month_day date(y, m, day(fields.number(2, 31)));
  // Eight digits with no dashes and no time are taken for a number, not a date.
  const bool has_time = fields.skip('T') || (dashed && (fields.skip(' ') || fields.skip('t')));
  if (!date.ok() || !(dashed || has_time)) return {};
  std::int64_t whole = sys_seconds(sys_days(date)).time_since_epoch().count();
  double fraction = 0;
  if (has_time) {
    whole += std::int64_t{3600} * fields.number(2, 24);
    whole += std::int64_t{60} * fields.sixtieths(59);
    const bool has_seconds = fields.rest.starts_with(':') || fields.at_digit();
    whole += fields.sixtieths(60);
    if (has_seconds) fraction = fields.fraction();
    whole -= fields.zone();
  }
  if (!fields.valid || !fields.rest.empty() || !std::isfinite(fraction)) return {};
  return static_cast<double>(whole) + fraction;
}

}  // namespace shoal::io
