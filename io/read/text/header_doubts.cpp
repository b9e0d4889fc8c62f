#include "read/text/header_doubts.hpp"

#include <algorithm>
#include <shoal/errors.hpp>

#include <shoal/io/messages.hpp>
#include "read/advice.hpp"

namespace shoal::io {
namespace {

std::string quoted_line(const std::string& input, const SampleRow& row) {
  return place(input, row.line) + ": " + excerpt(content(row.text));
}

/// Returns the numbers in a row's numeric columns.
std::vector<double> numbers_of(const SampleRow& row, const SampleSplit& split) {
  std::vector<double> numbers;
  for (int k = 0; k < split.width && row.fits(split.width); ++k) {
    if (split.numeric[k] && row.readings[k].is_number()) numbers.push_back(row.readings[k].value);
  }
  return numbers;
}

bool is_whole(double value) { return value == std::floor(value); }

/// Tells whether these are whole numbers that rise in equal steps.
bool is_series(const std::vector<double>& numbers) {
  if (numbers.size() < 2 || !is_whole(numbers[0]) || !is_whole(numbers[1])) return false;
  const double step = numbers[1] - numbers[0];
  const auto breaks = [&](double left, double right) { return right - left != step; };
  return (step == 1 || (step > 0 && numbers.size() >= 4)) &&
         std::adjacent_find(numbers.begin(), numbers.end(), breaks) == numbers.end();
}

/// Tells whether the first row holds column numbers, years or wavelengths, above rows that are
/// nothing like it.
bool is_numeric_header(const SampleSplit& split, const SampleRows& data) {
  const std::vector<double> first = numbers_of(*data[0], split);
  if (data.size() < 4 || !is_series(first)) return false;
  std::size_t cells = 0;
  std::size_t whole_cells = 0;
  std::size_t series = 0;
  for (std::size_t i = 1; i < data.size(); ++i) {
    const std::vector<double> numbers = numbers_of(*data[i], split);
    series += is_series(numbers) ? 1 : 0;
    cells += numbers.size();
    whole_cells += std::count_if(numbers.begin(), numbers.end(), is_whole);
  }
  const bool counts_columns = (first[0] == 0 || first[0] == 1) && 2 * whole_cells < cells;
  constexpr int first_year = 1800;
  constexpr int last_year = 2200;
  constexpr int rows_per_series = 20;  // under 5% of the rows may be series themselves
  const bool years = first[0] >= first_year && first[0] <= last_year;
  return rows_per_series * series < data.size() && (first.size() >= 4 || counts_columns || years);
}

bool has_word_among_numbers(const SampleRow& row, const SampleSplit& split) {
  for (int k = 0; k < split.width && row.fits(split.width); ++k) {
    if (split.numeric[k] && row.readings[k].is_text()) return row.numbers > 0;
  }
  return false;
}

/// Says whether all rows can also be read as numbers with a comma in each, as in "1,5,-2,25" or
/// "1,234.5".
struct CommaNumbers {
  const SampleRow* example = nullptr;  ///< null if they cannot
  bool leading_zero = false;           ///< whether the example has a cell like 05 after a comma
};

CommaNumbers find_comma_numbers(const SampleSplit& split, const SampleRows& data) {
  if (split.scanner.delimiter() != ',' || split.cells % 2 != 0) return {};
  CommaNumbers comma_numbers;
  for (const SampleRow* row : data) {
    for (int k = 0; k < split.cells && split.is_typical(*row); k += 2) {
      const Cell& whole = row->cells[k];
      const Cell& fraction = row->cells[k + 1];
      const auto padded = [](std::string_view text) {
        return text.size() > 1 && text[0] == '0' && is_digit(text[1]);
      };
      // The cell after the comma starts at the comma unless it has quotes or padding.
      if (whole.text.empty() || whole.text.find_first_not_of("-0123456789") != std::string::npos ||
          padded(whole.text) || !is_digit(whole.text.data()[whole.text.size() + 1]) ||
          (fraction.text.find('.') != std::string::npos && fraction.text.find('.') != 3)) {
        return {};
      }
      if (comma_numbers.example == nullptr) comma_numbers.example = row;
      if (padded(fraction.text) && !comma_numbers.leading_zero) comma_numbers = {row, true};
    }
  }
  return comma_numbers;
}

}  // namespace

void fail_two_headers(const std::string& input, const SampleRow& upper, const SampleRow& lower) {
  throw DataError(quoted_line(input, lower) + " holds text where numbers belong, as does line " +
                  std::to_string(upper.line) + "; pass --skip-lines " +
                  std::to_string(lower.line - 1) +
                  " if it is the header, or --skip-bad-rows if it is a bad row or holds units");
}

void fail_header_width(const std::string& input, const SampleRow& header,
                       const SampleSplit& split) {
  const bool commas = split.scanner.delimiter() == ',' && header.filled() < split.width;
  throw DataError(quoted_line(input, header) + " has " + counted(header.filled(), "name") +
                  ", but the rows have " + counted(split.width, "cell") + "; " +
                  (commas ? "numbers with a decimal comma or a thousands separator need quotes or "
                            "another --delimiter; "
                          : "") +
                  "if the line is no header, pass --skip-lines " + std::to_string(header.line));
}

void require_no_rows(TextHead& head, std::string_view sample, const SampleSplit& split) {
  SampleRows rows;
  for (const SampleRow& row : split.rows) {
    if (!row.text.starts_with('#')) rows.push_back(&row);
  }
  const bool binary =
      std::any_of(sample.begin(), sample.end(), [](unsigned char c) { return c < '\t'; });
  if (rows.size() < 2 && !binary && head.ends_with(sample)) return;
  std::string advice;
  if (binary) {
    advice = "; it is neither text nor a binary format that Shoal reads";
  } else if (!head.ends_with(sample)) {
    advice = "; if a table lies further down, pass --skip-lines with the number of lines above it";
  }
  for (const char delimiter : {':', '~', '^', '!', '&', '@', '/'}) {
    if (binary || SampleSplit(delimiter, sample, head.line(), {}).width < 2) continue;
    advice = "; if it holds a table, pass --delimiter " + shell_word(std::string{delimiter});
    break;
  }
  throw DataError(head.name() + " has no number in lines " + std::to_string(head.line()) + " to " +
                  std::to_string(head.line() + count_lines(sample) - 1) +
                  (rows.size() < 2 ? ""
                                   : " (line " + std::to_string(rows[1]->line) + " is " +
                                         excerpt(content(rows[1]->text)) + ")") +
                  advice);
}

void require_plain_start(const std::string& input, const SampleSplit& split, const SampleRow* title,
                         const SampleRows& data, const ReadOptions& options,
                         std::vector<std::string>& notes) {
  const SampleRow& first = *data[0];
  const CommaNumbers comma_numbers = find_comma_numbers(split, data);
  const bool named = title != nullptr && title->numbers == 0 && are_adjacent(*title, first);
  if (options.delimiter.empty() && options.decimal.empty() && comma_numbers.example != nullptr) {
    const std::string line = quoted_line(input, *comma_numbers.example);
    if (comma_numbers.leading_zero || (named && split.cells == 2)) {
      throw DataError(
          line +
          " may hold decimal commas or commas between cells; pass --decimal , or --delimiter ,");
    }
    if (split.cells == 2)
      notes.push_back(line + " is read as two numbers; if it is one, pass --decimal ,");
  }
  if (options.header) return;
  if (named && title->filled() > 1 && split.scanner.delimiter() != blanks) {
    fail_header_width(input, *title, split);
  }
  if (has_word_among_numbers(first, split) || is_numeric_header(split, data)) {
    throw DataError(quoted_line(input, first) +
                    " may be a header with numbers for names, or a row; pass --header yes or "
                    "--header no");
  }
}

}  // namespace shoal::io
