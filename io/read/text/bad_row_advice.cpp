#include "read/text/bad_row_advice.hpp"

#include <algorithm>

#include <shoal/io/messages.hpp>
#include "read/advice.hpp"

namespace shoal::io {

BadRowAdvice::BadRowAdvice(const TextLayout& layout, const FileSchema& schema,
                           const Selection& selection, NumberStyle style, std::string missing)
    : style_(style),
      missing_(std::move(missing)),
      date_column_(selection.dates ? selection.time : -1) {
  const auto is_text = [&](int k) {
    const auto has_number = [&](const Record& row) {
      return parse_number(row.cells[k].text, style).has_value();
    };
    const auto has_gap = [&](const Record& row) { return layout.is_gap(row.cells[k].text); };
    return std::ranges::none_of(layout.rows, has_number) &&
           !std::ranges::all_of(layout.rows, has_gap);
  };
  std::vector<int> texts;
  std::vector<int> others;
  bool can_choose = !selection.is_for_model;
  for (int i = 0; i < std::ssize(selection.columns); ++i) {
    const int k = selection.columns[i];
    if (is_text(k)) {
      texts.push_back(k);
      can_choose = can_choose && std::ranges::count(selection.values, i) == 0;
    } else if (i < selection.coordinates) {
      others.push_back(k);
    }
  }
  if (texts.empty()) return;
  without_text_ = "; the first rows have no plain number in " + schema.titles(texts);
  if (can_choose && !others.empty()) without_text_ += ", so pass " + columns_option(others, schema);
}

std::string BadRowAdvice::operator()(Fault fault, const Record& record) const {
  const std::string skip = "--skip-bad-rows skips such rows";
  if (fault.kind != Fault::Kind::text) return "; " + skip;
  if (!without_text_.empty()) return without_text_;
  const std::string_view text = trimmed(record.cells[fault.column].text);
  if (fault.column != date_column_ && !style_.is_certain && classify(text).is_number()) {
    std::string marks;
    for (const char decimal : {'.', ','}) {
      if (!parse_number(text, {decimal, true})) continue;
      marks += (marks.empty() ? "--decimal " : " or --decimal ") + std::string{decimal};
    }
    if (!marks.empty()) return "; " + marks + " sets the decimal mark, or " + skip;
  }
  constexpr std::size_t longest_mark = 16;
  const auto is_odd = [](char c) { return is_digit(c) || c == ',' || c == '"' || c == '#'; };
  if (text.size() > longest_mark || std::ranges::any_of(text, is_odd) || printable(text) != text ||
      fault.column == date_column_) {
    return "; " + skip;
  }
  return "; if it stands for a missing value, pass --missing " +
         shell_word((missing_.empty() ? "" : missing_ + ",") + std::string(text)) + "; " + skip;
}

}  // namespace shoal::io
