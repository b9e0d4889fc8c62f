#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <shoal/errors.hpp>
#include <shoal/schema.hpp>
#include <shoal/text.hpp>

namespace shoal {
namespace {

std::string date_text(double time) {
  const double whole = std::floor(time + 5e-7);
  const auto seconds = static_cast<std::time_t>(whole);
  std::tm parts{};
  ::gmtime_r(&seconds, &parts);
  std::array<char, 96> digits{};
  std::snprintf(digits.data(), digits.size(), "%04d-%02d-%02dT%02d:%02d:%02d.%06ld",
                parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min,
                parts.tm_sec, std::max(std::lround((time - whole) * 1e6), 0L));
  std::string text = digits.data();
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text + 'Z';
}

}  // namespace

std::string column_title(const Column& column) {
  return column.name.empty() ? "column_" + std::to_string(column.number) : column.name;
}

std::vector<std::string> column_titles(const std::vector<Column>& columns) {
  std::vector<std::string> titles;
  std::ranges::transform(columns, std::back_inserter(titles), column_title);
  return titles;
}

std::vector<Column> named_columns(const std::vector<std::string>& names, int count) {
  if (!names.empty() && std::ssize(names) != count) {
    throw InvalidArgument("the list has " + counted(std::ssize(names), "name") + " for " +
                          counted(count, "column"));
  }
  std::vector<Column> columns;
  for (int k = 0; k < count; ++k) columns.push_back({names.empty() ? "" : names[k], k + 1});
  return columns;
}

void name_classes(std::vector<std::string>& classes, int count) {
  while (std::ssize(classes) < count) classes.push_back(std::to_string(classes.size()));
}

std::string TimeColumn::text(double time) const {
  constexpr double year_9999 = 2.534e11;
  if (dates && std::abs(time) < year_9999) return date_text(time);
  const bool plain = std::abs(time) > 1e-5 && std::abs(time) < 1e20;
  std::array<char, 48> digits{};
  return {digits.data(),
          std::to_chars(digits.data(), &digits.back(), time,
                        plain ? std::chars_format::fixed : std::chars_format::general)
              .ptr};
}

std::string TimeColumn::duration_text(double length) const {
  return dates ? fixed(length, 3) + "s" : text(length);
}

std::string TimeColumn::span_text(double from, double to) const {
  if (!name.empty()) return "from " + text(from) + " to " + text(to);
  return "from row " + text(std::floor(from) + 1) + " to " + text(std::floor(to));
}

}  // namespace shoal
