#include "text.hpp"

#include <cerrno>
#include <charconv>
#include <shoal/errors.hpp>
#include <system_error>

namespace shoal::io {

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
  for (const char c : text) {
    const unsigned byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7F) {
      result += {'\\', 'x', digits[byte >> 4U], digits[byte & 15U]};
    } else {
      result += c;
    }
  }
  return result;
}

std::string excerpt(std::string_view text) {
  std::size_t length = 48;
  if (text.size() <= length) return '"' + printable(text) + '"';
  // A cut inside a UTF-8 sequence would make the whole message invalid.
  while (length > 0 && (static_cast<unsigned char>(text[length]) & 0xC0U) == 0x80) --length;
  return '"' + printable(text.substr(0, length)) + "...\"";
}

std::string listed(const std::vector<std::string>& items) {
  constexpr std::size_t most = 60;
  std::string result;
  for (std::size_t i = 0; i < items.size() && i < most; ++i) {
    result += (i == 0 ? "" : ", ") + items[i];
  }
  if (items.size() > most) result += " and " + std::to_string(items.size() - most) + " more";
  return result;
}

std::string counted(std::int64_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string input_name(const std::string& path) { return path == "-" ? "stdin" : printable(path); }

std::optional<std::uint64_t> parse_count(std::string_view text) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return count;
}

void fail_with_errno(const std::string& what) {
  throw IoError(what + ": " + std::generic_category().message(errno));
}

}  // namespace shoal::io
