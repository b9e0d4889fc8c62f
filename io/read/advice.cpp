#include "read/advice.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <shoal/row_rules.hpp>

#include <shoal/io/messages.hpp>

namespace shoal::io {
namespace {

bool is_plain(std::string_view text, std::string_view marks) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || marks.find(c) != std::string::npos;
  });
}

}  // namespace

std::string shell_word(std::string_view text) {
  if (is_plain(text, "_-+.,/:")) return std::string(text);
  std::string word = "'";
  for (const char c : printable(text)) word += c == '\'' ? "'\\''" : std::string{c};
  return word + "'";
}

std::string columns_option(const std::vector<int>& columns, const FileSchema& schema) {
  constexpr std::size_t most_names = 12;
  constexpr std::size_t longest_name = 32;
  const auto has_handy_name = [&](int k) {
    const std::string& name = schema.names[k];
    return name.size() <= longest_name && is_plain(name, "_.") && !parse_count(name) &&
           std::ranges::count(schema.names, name) == 1;
  };
  std::vector<std::string> items;
  if (columns.size() <= most_names && std::ranges::all_of(columns, has_handy_name)) {
    for (const int k : columns) items.push_back(schema.names[k]);
  } else {
    items = FileSchema{"", std::vector<std::string>(schema.names.size())}.title_runs(columns);
  }
  std::string option;
  for (const std::string& item : items) option += (option.empty() ? "--columns " : ",") + item;
  return option;
}

std::vector<int> take_gappy_columns(std::vector<int>& columns,
                                    const std::vector<std::int64_t>& gaps, std::int64_t lost,
                                    std::int64_t rows) {
  std::vector<std::size_t> order(columns.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return gaps[i]; });
  // The sum errs on the safe side where gaps share rows.
  std::vector<bool> fits(columns.size());
  for (const std::size_t i : order) fits[i] = !are_too_many(lost += gaps[i], rows);
  std::vector<int> kept;
  std::vector<int> gappy;
  for (std::size_t i = 0; i < columns.size(); ++i) (fits[i] ? kept : gappy).push_back(columns[i]);
  columns = std::move(kept);
  return gappy;
}

}  // namespace shoal::io
