#include "read/dates/date_parser.hpp"

// GCC 12 wrongly finds an overflow where the library reverses the digits of a number.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#include <date/date.h>
#pragma GCC diagnostic pop

#include <algorithm>
#include <array>
#include <cmath>
#include <istream>
#include <shoal/io/dates.hpp>
#include <shoal/text.hpp>

#include "read/dates/date_format.hpp"
#include "read/text/numbers.hpp"

namespace shoal::io {
namespace {

using Moment = DateParser::Moment;
constexpr auto npos = std::string_view::npos;

/// The times of day that may follow a day, with the commonest first.
constexpr auto clocks = std::to_array<std::string_view>(
    {"%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%H%M%S", "%H%M", "%H", "%I %p", "%H.%M.%S",
     "%H%n%M%n%S", "%H%n%M", "%H:%M%S", "%H%M:%S"});

struct Zone {
  std::string_view name;
  int hours;
};

/// These are the names of RFC 2822, and others that mean one thing everywhere.
constexpr auto zones = std::to_array<Zone>({
    {"", 0},     {"z", 0},    {"ut", 0},   {"utc", 0},  {"gmt", 0},  {"est", -5}, {"edt", -4},
    {"cst", -6}, {"cdt", -5}, {"mst", -7}, {"mdt", -6}, {"pst", -8}, {"pdt", -7}, {"wet", 0},
    {"west", 1}, {"cet", 1},  {"cest", 2}, {"eet", 2},  {"eest", 3}, {"jst", 9},
});

/// Lets a stream read text in place.
class TextBuffer : public std::streambuf {
 public:
  void show(std::string_view text) {
    char* const first = const_cast<char*>(text.data());  // NOLINT(*-const-cast)
    setg(first, first, first + text.size());
  }
  [[nodiscard]] std::size_t taken() const { return gptr() - eback(); }
};

/// What the library finds at the front of a text.
struct Scan {
  date::fields<std::chrono::seconds> fields;
  std::string zone;
  std::chrono::minutes offset{};
  std::size_t length = 0;
};

std::optional<Scan> scan(std::string_view text, std::string_view format) {
  thread_local TextBuffer buffer;
  thread_local std::istream stream(&buffer);
  buffer.show(text);
  stream.clear();
  Scan found;
  date::from_stream(stream, std::string(format).c_str(), found.fields, &found.zone, &found.offset);
  found.length = buffer.taken();
  return stream.fail() ? std::nullopt : std::optional(std::move(found));
}

/// Returns the seconds by which a zone such as "CET", "-0800" or "GMT+1" is ahead of UTC.
std::optional<std::int64_t> zone_offset(std::string_view text) {
  const std::size_t sign = std::min(text.find_first_of("+-"), text.size());
  const auto* const zone = std::ranges::find(zones, folded(text.substr(0, sign)), &Zone::name);
  if (zone == zones.end()) return {};
  if (sign == text.size()) return 3600 * zone->hours;
  // The library overflows on a minus with no number, so it gets the offset without its sign.
  const int seconds_per_minute = text[sign] == '-' ? -60 : 60;
  text.remove_prefix(sign + 1);
  if (text.empty() || !is_digit(text[0])) return {};
  for (const char* format : {"%Ez", "%z"}) {
    const auto found = scan(text, format);
    if (!found || zone->hours != 0 || found->offset >= date::days(1)) continue;
    // Go and JavaScript write the zone's name after its offset.
    const std::string_view name = text.substr(found->length);
    if (name.empty() || (name.starts_with(' ') && std::ranges::none_of(name, is_digit))) {
      return seconds_per_minute * found->offset.count();
    }
  }
  return {};
}

/// Reads the fraction of a second at `at`, if there is one, and moves `at` past it.
double take_fraction(std::string_view text, std::size_t& at) {
  if (at + 1 >= text.size() || (text[at] != '.' && text[at] != ',') || !is_digit(text[at + 1])) {
    return 0;
  }
  double digits = 0;
  double power = 1;
  for (++at; at < text.size() && is_digit(text[at]); ++at, power *= 10) {
    digits = 10 * digits + (text[at] - '0');
  }
  return digits / power;
}

/// Returns the two digits at `at` as a number, or 60 if there are none.
int two_digits(std::string_view text, std::size_t at) {
  const bool found = at + 1 < text.size() && is_digit(text[at]) && is_digit(text[at + 1]);
  return found ? 10 * (text[at] - '0') + (text[at + 1] - '0') : 60;
}

/// Returns the length that a format such as %Y%m%d must take, or 0 if separators part its fields.
/// Without those, a short field would shift the others.
std::size_t packed_length(std::string_view format) {
  if (format.find_first_not_of("%YymdHMS:") != npos ||
      std::ranges::count(format, '%') <= 1 + std::ranges::count(format, ':')) {
    return 0;
  }
  return format.size() + (has_field(format, "Y") ? 2 : 0);
}

/// Returns the day that a scan of `text` found, in seconds since 1970.
std::optional<std::int64_t> day_of(const Scan& found, std::string_view text,
                                   std::string_view format) {
  const date::year_month_day& given = found.fields.ymd;
  const date::year_month_day day(has_field(format, "Yy") ? given.year() : date::year(assumed_year),
                                 has_field(format, "mbj") ? given.month() : date::January,
                                 has_field(format, "dj") ? given.day() : date::day(1));
  // The library's %Y would take the 24 of 13/03/24 for the year 24.
  const int year = static_cast<int>(day.year());
  if (!day.ok() || year < 0) return {};
  if (year < 1000 && text.find(std::to_string(10'000 + year).substr(1)) == npos) return {};
  return date::sys_seconds(date::sys_days(day)).time_since_epoch().count();
}

/// Returns where a field of the format starts in the text.
std::optional<std::size_t> find_field(std::string_view text, std::string_view format,
                                      std::string_view field) {
  const std::size_t length = format.find(field);
  if (length == npos) return {};
  if (length == 0) return 0;
  // The library refuses an hour from 1 to 12 without its AM or PM.
  std::string front(format.substr(0, length));
  if (has_field(front, "I") && !has_field(front, "p")) front[front.find("%I") + 1] = 'H';
  const auto found = scan(text, front);
  return found ? std::optional(found->length) : std::nullopt;
}

/// Notes where the clock's digits are, if its minutes and seconds have two each, in this order.
void locate_clock(std::string_view text, std::size_t start, std::string_view format,
                  Moment& moment) {
  const auto add = [&](std::string_view field, int unit, int limit) {
    const auto offset = find_field(text.substr(start), format, field);
    const std::size_t at = start + offset.value_or(0);
    if (!offset || two_digits(text, at) >= limit) return false;
    if (!moment.clock.empty() && at < moment.clock.back().at) return false;
    moment.clock.push_back({at, unit, limit});
    moment.clock_seconds += std::int64_t{unit} * two_digits(text, at);
    return true;
  };
  add("%H", 3600, 24);
  if (!add("%M", 60, 60) || (has_field(format, "S") && !add("%S", 1, 60))) {
    moment.clock.clear();
  } else if (!has_field(format, "S")) {
    moment.clock_end = moment.clock.back().at + 2;
  }
}

/// Reads the text from `start` to its end in a format that has an hour. With `has_day`, the format
/// also gives the day.
std::optional<Moment> read_clock(std::string_view text, std::size_t start, std::string_view format,
                                 bool has_day) {
  Moment moment;
  std::string whole(text.substr(start));
  // The library would round the fraction, so it is cut out.
  if (has_field(format, "S")) {
    const auto at = find_field(whole, format, "%S");
    if (!at || *at == whole.size() || !is_digit(whole[*at])) return {};
    const std::size_t end = *at + (is_digit(whole[*at + 1]) ? 2 : 1);
    moment.clock_end = start + end;
    moment.fraction = take_fraction(text, moment.clock_end);
    whole.erase(end, moment.clock_end - start - end);
  }
  const auto found = scan(whole, format);
  if (!found || found->length < packed_length(format)) return {};
  const auto& time = found->fields.tod;
  const auto day = has_day ? day_of(*found, whole, format) : 0;
  const auto zone = zone_offset(found->zone + whole.substr(found->length));
  // ISO 8601 allows 24:00, and a leap second.
  if (!day || !zone || time.hours().count() > 24 || time.minutes().count() > 59 ||
      time.seconds().count() > 60) {
    return {};
  }
  moment.seconds = *day + time.to_duration().count() - *zone;
  locate_clock(text, start, format, moment);
  return moment;
}

/// Reads a day, and any time of day that follows it.
std::optional<Moment> read_day(std::string_view text, std::string_view format) {
  const auto found = scan(text, format);
  if (!found || found->length < packed_length(format)) return {};
  const auto day = day_of(*found, text.substr(0, found->length), format);
  if (!day) return {};
  if (found->length == text.size()) return Moment{.seconds = *day};
  const std::size_t start = text.find_first_not_of(" ,Tt_", found->length);
  if (start == found->length || start == npos || !has_field(format, "dj")) return {};
  for (const std::string_view clock : clocks) {
    if (auto moment = read_clock(text, start, clock, false)) {
      moment->seconds += *day;
      return moment;
    }
  }
  return {};
}

std::optional<Moment> read_date(std::string_view text, std::string_view format) {
  if (has_field(format, "HI")) return read_clock(text, 0, format, true);
  if (!format.empty()) return read_day(text, format);
  // Eight digits alone may be a number, so ISO's short form needs a time.
  return read_day(text, text.find('T') == 8 && text[4] != '-' ? "%Y%m%d" : "%Y-%m-%d");
}

}  // namespace

std::optional<double> DateParser::with_other_clock(std::string_view text) const {
  const std::string_view last = last_text_;
  std::size_t at = last_.clock.front().at;
  if (!text.starts_with(last.substr(0, at))) return {};
  std::int64_t seconds = last_.seconds - last_.clock_seconds;
  for (const Moment::Digits& digits : last_.clock) {
    const int value = two_digits(text, digits.at);
    if (value >= digits.limit) return {};
    for (; at < digits.at; ++at) {
      if (text[at] != last[at]) return {};
    }
    seconds += std::int64_t{digits.unit} * value;
    at += 2;
  }
  const double fraction = last_.clock.back().unit == 1 ? take_fraction(text, at) : 0;
  if (text.substr(at) != last.substr(last_.clock_end) || !std::isfinite(fraction)) return {};
  return static_cast<double>(seconds) + fraction;
}

std::optional<double> DateParser::parse(std::string_view text) {
  if (!last_.clock.empty()) {
    if (const auto time = with_other_clock(text)) return time;
  }
  // The logs of web servers put brackets around a date.
  std::string_view bare = trimmed(text);
  if (bare.starts_with('[')) bare.remove_prefix(1);
  if (bare.ends_with(']')) bare.remove_suffix(1);
  // pandas writes 20240309 as a float if its column has a gap.
  if (bare.ends_with(".0") && bare.size() - 2 == packed_length(format_) &&
      !has_field(format_, "S")) {
    bare.remove_suffix(2);
  }
  if (bare.empty()) return {};
  if (text != last_text_) {
    auto moment = read_date(bare, format_);
    if (!moment || !std::isfinite(moment->fraction)) return {};
    last_text_ = text;
    last_ = std::move(*moment);
    const std::size_t shift = bare.data() - text.data();
    for (Moment::Digits& digits : last_.clock) digits.at += shift;
    last_.clock_end += shift;
  }
  return static_cast<double>(last_.seconds) + last_.fraction;
}

std::optional<double> parse_date(std::string_view text) {
  thread_local DateParser parser("");
  return parser.parse(text);
}

}  // namespace shoal::io
