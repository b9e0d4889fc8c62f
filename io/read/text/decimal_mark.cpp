// Decides from the sample whether numbers have a decimal point or a decimal comma.

#include <shoal/errors.hpp>

#include <shoal/io/messages.hpp>
#include "read/text/layout.hpp"

namespace shoal::io {
namespace {

/// Counts what the cells of some columns reveal about the decimal mark.
struct DecimalMarkCounts {
  DecimalMarkCounts(const TextLayout& layout, const std::vector<int>& columns) {
    for (const int k : columns) {
      bool unmarked = false;
      bool doubtful = false;
      for (const SampleRow& row : layout.rows) {
        const std::string_view text = row.cells[k].text;
        if (!row.readings[k].is_number()) continue;
        if (text.find('.') == std::string::npos && text.find(',') == std::string::npos) {
          unmarked = true;
          continue;
        }
        const bool point = parse_number(text, {'.', true}).has_value();
        const bool comma = parse_number(text, {',', true}).has_value();
        points += point && !comma ? 1 : 0;
        commas += comma && !point ? 1 : 0;
        doubtful = doubtful || (point && comma);
        if (point && comma && (doubt == nullptr || (!doubt_has_comma() && has_comma(text)))) {
          doubt = &row;
          doubt_column = k;
        }
      }
      like_thousands = like_thousands || (unmarked && doubtful);
    }
  }

  static bool has_comma(std::string_view text) { return text.find(',') != std::string::npos; }
  [[nodiscard]] bool doubt_has_comma() const { return has_comma(doubt->cells[doubt_column].text); }
  [[nodiscard]] bool decisive() const { return points + commas > 0; }
  [[nodiscard]] NumberStyle style() const {
    return {commas > points ? ',' : '.', points == 0 || commas == 0, true};
  }

  int points = 0;  ///< cells that only a decimal point explains
  int commas = 0;
  const SampleRow* doubt = nullptr;  ///< a row with an ambiguous cell, such as 1,234 or 1.234
  int doubt_column = 0;
  bool like_thousands = false;  ///< such cells share a column with ones such as 950
};

}  // namespace

NumberStyle settle_number_style(const TextLayout& layout, const FileSchema& schema,
                                const std::vector<int>& columns) {
  if (layout.has_types) return {.is_certain = true};
  const DecimalMarkCounts used(layout, columns);
  if (used.decisive()) return used.style();
  // Files with decimal commas use semicolons between cells, so only with those is 1.234 in doubt.
  const bool semicolons = layout.scanner.delimiter() == ';';
  if (!semicolons && (used.doubt == nullptr || !used.doubt_has_comma())) return {};

  std::vector<int> numeric;
  for (int k = 0; k < layout.width(); ++k) {
    if (layout.numeric[k]) numeric.push_back(k);
  }
  const DecimalMarkCounts all(layout, numeric);
  if (all.decisive() && (all.points == 0 || all.commas == 0)) return all.style();
  if (used.doubt == nullptr) return {};
  if (semicolons && !used.like_thousands) return {used.doubt_has_comma() ? ',' : '.', false};
  throw DataError(place(schema.input, used.doubt->line) + ", column " +
                  schema.title(used.doubt_column) + ": " +
                  excerpt(used.doubt->cells[used.doubt_column].text) +
                  " may have a decimal mark or a thousands separator; pass --decimal . or "
                  "--decimal ,");
}

}  // namespace shoal::io
