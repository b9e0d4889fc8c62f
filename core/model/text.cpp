#include <algorithm>
#include <bit>
#include <charconv>
#include <iomanip>
#include <shoal/errors.hpp>
#include <shoal/text.hpp>
#include <sstream>

namespace shoal {
namespace {

/// Returns the length in bytes of the first character, or 0 if it is a control character or is not
/// UTF-8.
std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t length = std::countl_one(lead);
  if (length == 0) return lead >= ' ' && lead != 0x7F ? 1 : 0;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  unsigned code = lead & (0x7FU >> length);
  for (const char c : text.substr(1, length - 1)) {
    if ((c & 0xC0) != 0x80) return 0;
    code = code << 6U | (c & 0x3FU);
  }
  const unsigned least = length == 2 ? 0xA0 : length == 3 ? 0x800 : 0x10000;
  return code >= least && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  for (;;) {
    if (text.starts_with(' ') || text.starts_with('\t')) {
      text.remove_prefix(1);
    } else if (text.ends_with(' ') || text.ends_with('\t')) {
      text.remove_suffix(1);
    } else if (text.starts_with(no_break_space)) {
      text.remove_prefix(no_break_space.size());
    } else if (text.ends_with(no_break_space)) {
      text.remove_suffix(no_break_space.size());
    } else {
      return text;
    }
  }
}

std::string folded(std::string_view text) {
  std::string result(trimmed(text));
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string printable(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string result;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    const unsigned byte = static_cast<unsigned char>(text[0]);
    result += text.substr(0, length);
    if (length == 0) result += {'\\', 'x', digits[byte >> 4U], digits[byte & 15U]};
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string shortened(std::string_view text, std::size_t most) {
  std::size_t length = 0;
  while (length < std::min(text.size(), most)) {
    length += std::max<std::size_t>(printable_length(text.substr(length)), 1);
  }
  return printable(text.substr(0, length)) + (length < text.size() ? "..." : "");
}

std::string excerpt(std::string_view text) { return '"' + shortened(text, 48) + '"'; }

std::string listed(const std::vector<std::string>& items) {
  std::string result;
  for (std::size_t i = 0; i < items.size() && i < max_listed; ++i) {
    result += (i == 0 ? "" : ", ") + items[i];
  }
  if (items.size() > max_listed)
    result += " and " + std::to_string(items.size() - max_listed) + " more";
  return result;
}

std::string grouped(std::int64_t count) {
  std::string digits = std::to_string(count);
  for (auto end = std::ssize(digits) - 3; end > (count < 0 ? 1 : 0); end -= 3)
    digits.insert(end, 1, ',');
  return digits;
}

std::string counted(std::int64_t count, const std::string& noun) {
  return grouped(count) + ' ' + noun + (count == 1 ? "" : "s");
}

std::string fixed(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

std::size_t position_among(std::string_view text, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, text);
  if (found != names.end()) return found - names.begin();
  throw InvalidArgument(excerpt(text) + " is not one of " + listed({names.begin(), names.end()}));
}

std::optional<std::uint64_t> parse_count(std::string_view text) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return count;
}

}  // namespace shoal
