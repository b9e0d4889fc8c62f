#include "read/dates/date_forms.hpp"

#include <algorithm>
#include <cmath>
#include <shoal/io/dates.hpp>
#include <shoal/text.hpp>

#include "read/dates/date_format.hpp"
#include "read/dates/date_parser.hpp"

namespace shoal::io {
namespace {

/// No text matches two of these, unless they differ in the order of day, month and year. A space
/// matches any number of spaces, and %n exactly one.
const Texts& usual_formats() {
  static const Texts formats = {"",
                                "%Y/%m/%d",
                                "%d/%m/%Y",
                                "%m/%d/%Y",
                                "%d/%m/%y",
                                "%m/%d/%y",
                                "%y/%m/%d",
                                "%Y.%m.%d",
                                "%d.%m.%Y",
                                "%m.%d.%Y",
                                "%d.%m.%y",
                                "%m.%d.%y",
                                "%y.%m.%d",
                                "%d-%m-%Y",
                                "%m-%d-%Y",
                                "%d-%m-%y",
                                "%m-%d-%y",
                                "%y-%m-%d",
                                "%Y%n%m%n%d",
                                "%d%n%m%n%Y",
                                "%m%n%d%n%Y",
                                "%Y:%m:%d",
                                "%d %b %Y",
                                "%d %b %y",
                                "%d %b, %Y",
                                "%d. %b %Y",
                                "%d-%b-%Y",
                                "%d-%b-%y",
                                "%d/%b/%Y",
                                "%b %d, %Y",
                                "%b %d %Y",
                                "%b. %d, %Y",
                                "%b-%d-%Y",
                                "%Y-%b-%d",
                                "%Y %b %d",
                                "%a, %d %b %Y",
                                "%a %d %b %Y",
                                "%a, %b %d, %Y",
                                "%a %b %d %Y",
                                "%d/%b/%Y:%H:%M:%S",
                                "%d%b%Y:%H:%M:%S",
                                "%a %b %d %H:%M:%S %Y",
                                "%a %b %d %H:%M:%S %Z %Y",
                                "%Y-%m",
                                "%Y/%m",
                                "%m/%Y",
                                "%b %Y",
                                "%b-%Y",
                                "%b %d %H:%M:%S",
                                "%H:%M:%S",
                                "%H:%M",
                                "%I:%M:%S %p",
                                "%I:%M %p"};
  return formats;
}

/// Returns the time from the earliest of the dates to the latest.
double span_of(const Texts& texts, const std::string& format) {
  DateParser parser(format);
  double low = INFINITY;
  double high = -low;
  for (const std::string& text : texts) {
    if (const auto time = parser.parse(text)) {
      low = std::min(low, *time);
      high = std::max(high, *time);
    }
  }
  return high - low;
}

}  // namespace

std::size_t count_dates(const Texts& texts, const std::string& format) {
  DateParser parser(format);
  return std::ranges::count_if(
      texts, [&](const std::string& text) { return parser.parse(text).has_value(); });
}

Texts likely_formats(const Texts& texts) {
  Texts best;
  std::size_t most = 1;
  for (const std::string& format : usual_formats()) {
    const std::size_t count = count_dates(texts, format);
    if (count > most) best.clear();
    if (count >= most) best.push_back(format);
    most = std::max(most, count);
  }
  // Most dates such as 13/03/24 could also start with their year. That is rare, so it is a rival
  // only if it brings the rows closer together.
  if (best.size() > 1 && best.back().starts_with("%y") &&
      span_of(texts, best.back()) >= span_of(texts, best.front())) {
    best.pop_back();
  }
  return best;
}

std::string packed_format(const Texts& texts) {
  Texts recent = texts;
  std::erase_if(recent, [](const std::string& text) { return text < "18" || text >= "22"; });
  // Ten digits are left out, because Unix times have as many.
  for (const char* format : {"%Y%m%d", "%Y%m%d%H%M", "%Y%m%d%H%M%S"}) {
    if (10 * count_dates(recent, format) > 9 * texts.size()) return format;
  }
  return "";
}

std::optional<double> parse_date_in_any_form(std::string_view text) {
  const Texts texts = {std::string(trimmed(text))};
  Texts formats = likely_formats(texts);
  if (formats.empty()) formats = {packed_format(texts)};
  const std::string& format = formats.front();
  if (formats.size() > 1 || !(format.empty() || has_field(format, "Yy"))) return {};
  return DateParser(format).parse(text);
}

double plain_duration_unit(std::string_view time_format) {
  return time_format == "%Y%m%d" ? 86'400 : 1;
}

}  // namespace shoal::io
