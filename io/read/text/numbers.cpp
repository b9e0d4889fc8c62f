#include "read/text/numbers.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <limits>
#include <string>

#include <shoal/io/messages.hpp>

namespace shoal::io {
namespace {

using namespace std::string_view_literals;

bool drop_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::size_t leading_digits(std::string_view text) {
  return std::find_if_not(text.begin(), text.end(), is_digit) - text.begin();
}

/// Moves the digits before the decimal mark to `plain`, without separators of thousands.
void take_whole_part(std::string_view& text, NumberStyle style, std::string& plain) {
  const auto take = [&](std::size_t count) {
    plain += text.substr(0, count);
    text.remove_prefix(count);
  };
  const std::size_t lead = leading_digits(text);
  const bool may_group = lead >= 1 && lead <= 3 && text[0] != '0';
  take(lead);
  if (!may_group || text.size() < 4 || text[0] == style.decimal) return;
  const std::string_view other_mark = style.decimal == '.' ? "," : ".";
  for (const std::string_view separator :
       {style.grouped ? other_mark : " "sv, " "sv, "'"sv, "\u00A0"sv, "\u202F"sv, "\u2019"sv}) {
    if (!text.starts_with(separator)) continue;
    while (text.starts_with(separator) && leading_digits(text.substr(separator.size())) == 3) {
      text.remove_prefix(separator.size());
      take(3);
    }
    return;
  }
}

/// Tells whether a number out of range is too small rather than too large, which from_chars does
/// not say.
bool is_tiny(std::string_view plain) {
  if (const auto exponent = plain.find_first_of("eE"); exponent != std::string_view::npos) {
    return plain[exponent + 1] == '-';
  }
  return plain.find_first_not_of('0') == plain.find('.');
}

std::optional<double> parse_in_either_style(std::string_view text) {
  if (const auto value = parse_number(text, {'.', true})) return value;
  return parse_number(text, {',', true});
}

std::string_view without_symbols(std::string_view text) {
  constexpr std::string_view symbols = " <>=~*%$()[]\u20AC\u00A3\u00A5\u00B0\u00A0\u2264\u2265";
  drop_prefix(text, "-");
  const auto first = text.find_first_not_of(symbols);
  if (first == std::string_view::npos) return {};
  text = text.substr(first, text.find_last_not_of(symbols) + 1 - first);
  return text.ends_with('-') ? text.substr(0, text.size() - 1) : text;
}

/// Tells whether text is an address such as 192.168.204.101, which would pass for a number with
/// points between its thousands.
bool is_address(std::string_view text) {
  if (std::ranges::count(text, '.') != 3) return false;
  in_addr address{};
  return ::inet_pton(AF_INET, std::string(trimmed(text)).c_str(), &address) == 1;
}

}  // namespace

std::optional<double> parse_number(std::string_view text, NumberStyle style) {
  text = trimmed(text);
  const bool negative = drop_prefix(text, "-") || drop_prefix(text, "\u2212");
  if (!negative) drop_prefix(text, "+");
  if (text.empty() || text[0] == '-') return std::nullopt;

  thread_local std::string plain;
  plain.clear();
  take_whole_part(text, style, plain);
  // A comma that ends a cell is a delimiter which went unnoticed, not a decimal mark.
  if (text == "," || (style.decimal != '.' && text.starts_with('.'))) return std::nullopt;
  const std::size_t whole = plain.size();
  plain += text;
  if (text.starts_with(style.decimal)) plain[whole] = '.';

  double value = 0;
  const auto parse = [&] { return std::from_chars(&plain[0], &plain[plain.size()], value); };
  auto result = parse();
  if (*result.ptr == 'D' || *result.ptr == 'd') {  // Fortran's exponent
    plain[result.ptr - plain.data()] = 'e';
    result = parse();
  }
  if (result.ptr != &plain[plain.size()]) return std::nullopt;
  if (result.ec == std::errc::result_out_of_range) {
    value = is_tiny(plain) ? 0 : std::numeric_limits<double>::infinity();
  }
  return negative ? -value : value;
}

bool is_missing(std::string_view text) {
  static constexpr std::array marks = {""sv,     "?"sv,     "na"sv,      "n/a"sv,    "<na>"sv,
                                       "nan"sv,  "-nan"sv,  "null"sv,    "none"sv,   "\\n"sv,
                                       "#n/a"sv, "#num!"sv, "#div/0!"sv, "#value!"sv};
  text = trimmed(text);
  return text.size() < 8 && std::find(marks.begin(), marks.end(), folded(text)) != marks.end();
}

Reading classify(std::string_view text) {
  if (is_address(text)) return {Reading::Kind::text};
  auto value = parse_in_either_style(text);
  if (value ? std::isnan(*value) : is_missing(text)) return {Reading::Kind::missing};
  if (!value) value = parse_in_either_style(without_symbols(text));
  return value ? Reading{Reading::Kind::number, *value} : Reading{Reading::Kind::text};
}

}  // namespace shoal::io
