#include "read/dates/date_format.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <shoal/errors.hpp>
#include <shoal/text.hpp>

namespace shoal::io {
namespace {

using Spelling = std::array<std::string_view, 2>;

constexpr auto synonyms = std::to_array<Spelling>({
    {"%-", "%"},
    {"%F", "%Y-%m-%d"},
    {"%D", "%m/%d/%y"},
    {"%T", "%H:%M:%S"},
    {"%R", "%H:%M"},
    {"%r", "%I:%M:%S %p"},
    {"%e", "%d"},
    {"%B", "%b"},
    {"%h", "%b"},
    {"%A", "%a"},
    {"%:z", "%Z"},
    {"%z", "%Z"},
    {"%S.%f", "%S"},
    {"%S,%f", "%S"},
});

/// The first entry that starts a run of one letter translates the whole run.
constexpr auto java_fields = std::to_array<Spelling>({
    {"yyy", "%Y"},
    {"yy", "%y"},
    {"y", "%Y"},
    {"MMM", "%b"},
    {"M", "%m"},
    {"d", "%d"},
    {"D", "%j"},
    {"E", "%a"},
    {"H", "%H"},
    {"h", "%I"},
    {"m", "%M"},
    {"s", "%S"},
    {"S", "%f"},
    {"a", "%p"},
    {"z", "%Z"},
    {"Z", "%Z"},
    {"X", "%Z"},
});

std::string respelled(std::string_view format) {
  std::string result(trimmed(format));
  for (const auto& [from, to] : synonyms) {
    if (const auto at = result.find(from); at != std::string::npos) {
      return respelled(result.replace(at, from.size(), to));
    }
  }
  if (has_field(result, "p") && has_field(result, "H")) result[result.find("%H") + 1] = 'I';
  if (result.ends_with("%Z")) result.resize(result.size() - 2);
  return std::string(trimmed(result));
}

/// Tells whether a format has known fields, each once, that make a date or a time of day.
bool is_valid(std::string_view format) {
  std::string unused = "YymbdjaHIMSpZn";
  for (auto at = format.find('%'); at != std::string::npos; at = format.find('%', at + 1)) {
    const auto letter = at + 1 < format.size() ? unused.find(format[at + 1]) : std::string::npos;
    if (letter == std::string::npos) return false;
    if (unused[letter] != 'n') unused.erase(letter, 1);
  }
  return has_field(format, "YymbHI") && has_field(format, "I") == has_field(format, "p") &&
         (has_field(format, "HI") || !has_field(format, "MS")) &&
         (has_field(format, "Yy") || !has_field(format, "j"));
}

}  // namespace

bool has_field(std::string_view format, std::string_view letters) {
  const auto is_field = [&](char mark, char letter) {
    return mark == '%' && letters.find(letter) != std::string::npos;
  };
  return std::ranges::adjacent_find(format, is_field) != format.end();
}

std::string normal_format(std::string_view format) {
  std::string result = respelled(format);
  if (is_valid(result)) return result;
  const std::string translated = format_from_java(format);
  throw InvalidArgument(
      "--time-format " + excerpt(format) + " is no format of dates; " +
      (translated.empty() ? "give number, or fields such as %Y, %y, %m, %b, %d, %H, %M, %S and %I "
                            "with %p, each once, as in '%d/%m/%Y %H:%M'"
                          : "pass --time-format '" + printable(translated) + "'"));
}

std::string format_from_java(std::string_view pattern) {
  std::string format;
  for (bool quoted = false; !pattern.empty();) {
    const char first = pattern[0];
    std::size_t length = 1;
    if (first == '%') return "";
    if (first == '\'') {
      quoted = !quoted;
    } else if (quoted || std::isalpha(static_cast<unsigned char>(first)) == 0) {
      format += first;
    } else {
      const auto starts = [&](const Spelling& field) { return pattern.starts_with(field[0]); };
      const auto* const field = std::ranges::find_if(java_fields, starts);
      if (field == java_fields.end()) return "";
      format += (*field)[1];
      length = std::min(pattern.find_first_not_of(first), pattern.size());
    }
    pattern.remove_prefix(length);
  }
  format = respelled(format);
  return is_valid(format) ? format : "";
}

}  // namespace shoal::io
