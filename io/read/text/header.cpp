// Tells the titles, the header and the first row of delimited text apart.

#include <algorithm>
#include <shoal/errors.hpp>

#include <shoal/io/messages.hpp>
#include "read/text/header_doubts.hpp"
#include "read/text/layout.hpp"

namespace shoal::io {
namespace {

class HeaderSearch {
 public:
  HeaderSearch(const SampleSplit& split, const TextLayout& layout, const std::string& input,
               const ReadOptions& options)
      : split_(split), input_(input), options_(options) {
    for (const SampleRow& row : split.rows) {
      if (!layout.is_comment(row)) rows_.push_back(&row);
    }
    while (above_data_ < rows_.size() && !is_data(*rows_[above_data_])) ++above_data_;
    if (options.skip_lines) above_data_ = std::min<std::size_t>(above_data_, 1);
  }

  [[nodiscard]] const SampleRows& rows() const { return rows_; }

  /// Returns the header's index in rows(), if there is a header.
  [[nodiscard]] std::optional<std::size_t> find_header() const {
    if (options_.header == false) return std::nullopt;
    std::optional<std::size_t> found;
    for (std::size_t i = 0; i < above_data_; ++i) {
      if (found && are_units(*rows_[*found], *rows_[i])) break;
      if (!split_.names_columns(*rows_[i]) && !lacks_first_name(*rows_[i])) continue;
      if (found && !is_title_above(*rows_[*found], *rows_[i])) {
        if (options_.skip_bad_rows) break;
        fail_two_headers(input_, *rows_[*found], *rows_[i]);
      }
      found = i;
    }
    if (found) return found;
    const std::size_t first = skip_titles();
    if (first == rows_.size() || (!options_.header && !is_pandas_header(*rows_[first]))) return {};
    if (!rows_[first]->fits(std::clamp(rows_[first]->filled(), split_.width, split_.cells))) {
      fail_header_width(input_, *rows_[first], split_);
    }
    return first;
  }

  /// Returns the index of the first of rows() that is not a title.
  [[nodiscard]] std::size_t skip_titles() const {
    std::size_t first = 0;
    while (!options_.skip_lines && first < above_data_ && is_title(*rows_[first])) ++first;
    return first;
  }

  /// Tells whether a row is a header from R's write.table, which has no cell for the row names.
  [[nodiscard]] bool lacks_first_name(const SampleRow& row) const {
    if (split_.width < 2 || row.filled() != split_.width - 1 || row.numbers > 0 ||
        std::ssize(row.cells) >= split_.width || above_data_ == rows_.size()) {
      return false;
    }
    if (row.cells[0].quote != 0 && rows_[above_data_]->cells[0].quote != 0) return true;
    const auto index = [&](std::size_t i) {
      const SampleRow& data = *rows_[std::min(above_data_ + i, rows_.size() - 1)];
      return data.numbers > 0 ? data.readings[0].value : -1;
    };
    return split_.scanner.delimiter() != ',' && row.filled() > 1 && index(1) == index(0) + 1 &&
           index(2) == index(0) + 2;
  }

 private:
  [[nodiscard]] bool is_data(const SampleRow& row) const {
    if (row.numbers == 0 || !row.fits(split_.width)) return false;
    for (int k = 0; k < split_.width; ++k) {
      if (split_.numeric[k] && row.readings[k].is_text()) return false;
    }
    return true;
  }

  [[nodiscard]] bool is_title(const SampleRow& row) const {
    if (row.cells.empty()) return true;
    if (!row.readings[0].is_text()) return false;
    // A spreadsheet pads a title with empty cells.
    if (row.fits(split_.width)) return split_.numeric[0] && row.filled() == 1 && split_.width > 1;
    return split_.numeric[0] || row.numbers == 0;
  }

  /// Of two lines that could be the header, the upper is a title if it stands apart, has fewer
  /// cells, or is prose.
  static bool is_title_above(const SampleRow& upper, const SampleRow& lower) {
    const auto names = [](const SampleRow& row) {
      return std::count_if(row.cells.begin(), row.cells.end(),
                           [](const Cell& cell) { return !trimmed(cell.text).empty(); });
    };
    const auto is_prose = [](const SampleRow& row) {
      return row.text.find(", ") != std::string_view::npos || content(row.text).ends_with(':');
    };
    return !are_adjacent(upper, lower) || names(upper) < names(lower) ||
           (is_prose(upper) && !is_prose(lower));
  }

  /// A header may have names such as "m" and "s", so units count only where the line above them
  /// can be no title.
  static bool are_units(const SampleRow& header, const SampleRow& row) {
    return holds_units(row) && !is_title_above(header, row);
  }

  /// Detects the header ",0,1,2", which pandas writes for columns without names.
  static bool is_pandas_header(const SampleRow& row) {
    if (row.cells.size() < 3 || !row.cells[0].text.empty()) return false;
    for (std::size_t k = 1; k < row.cells.size(); ++k) {
      if (row.cells[k].text != std::to_string(k - 1)) return false;
    }
    return true;
  }

  const SampleSplit& split_;
  const std::string& input_;
  const ReadOptions& options_;
  SampleRows rows_;
  std::size_t above_data_ = 0;
};

void take_names(const Record& header, TextLayout& layout) {
  layout.names.resize(std::max(layout.width(), header.filled()));
  const std::size_t lacking = layout.names.size() > header.cells.size() ? 1 : 0;
  for (std::size_t k = lacking; k < layout.names.size(); ++k) {
    layout.names[k] = trimmed(layout.scanner.unescaped(header.cells[k - lacking]));
  }
}

/// NumPy's savetxt and gnuplot write the header as a comment: "# x y".
void take_names_from_comment(const SampleSplit& split, const SampleRow& first, TextLayout& layout) {
  if (&first == split.rows.data()) return;
  const SampleRow& above = *(&first - 1);
  if (!layout.is_comment(above) || !are_adjacent(above, first)) return;
  const SampleRow bare(split.scanner, above.text.substr(above.text.find('#') + 1), above.line);
  if (split.names_columns(bare)) {
    take_names(bare, layout);
  } else if (split.names_columns(above) && above.cells[0].text == "#") {
    take_names(above, layout);
  }
}

}  // namespace

bool TextLayout::is_comment(const Record& record) const {
  if (!trimmed(record.text).starts_with(scanner.comment_mark())) return false;
  if (has_types || !record.fits(width())) return true;
  if (is_missing(record.cells[0].text)) return false;
  return numeric[0] || std::all_of(record.cells.begin(), record.cells.begin() + width(),
                                   [](const Cell& cell) { return classify(cell.text).is_text(); });
}

std::optional<TextLayout> read_delimited_head(TextHead& head, std::string sample,
                                              const ReadOptions& options) {
  TextLayout layout{.missing = MissingValues(options.missing)};
  layout.sample = std::make_unique<const std::string>(std::move(sample));
  SampleSplit split = split_best(*layout.sample, head.line(), options);
  require_column_limit(head.name(), split.cells);
  if (split.cells == 0) {
    require_no_rows(head, *layout.sample, split);
    return std::nullopt;
  }
  layout.scanner = split.scanner;
  layout.numeric = split.numeric;
  layout.names.resize(split.width);

  const HeaderSearch search(split, layout, head.name(), options);
  const auto header = search.find_header();
  const std::size_t first = header ? *header : search.skip_titles();
  if (first == search.rows().size()) return std::nullopt;
  const SampleRow& top = *search.rows()[first];
  SampleRows data(search.rows().begin() + static_cast<std::ptrdiff_t>(first + (header ? 1 : 0)),
                  search.rows().end());
  if (header) {
    take_names(top, layout);
  } else {
    if (options.header != false) take_names_from_comment(split, top, layout);
    const SampleRow* title = first > 0 ? search.rows()[first - 1] : nullptr;
    if (layout.names.back().empty())
      require_plain_start(head.name(), split, title, data, options, layout.notes);
  }
  if (first > 0) {
    layout.notes.push_back(head.name() + ": the table starts on line " + std::to_string(top.line) +
                           ", below " + excerpt(content(search.rows()[0]->text)));
  }
  const char* start = top.text.data() + (header ? top.text.size() : 0);
  while (header && !data.empty() && data[0]->fits(layout.width()) && holds_units(*data[0])) {
    layout.notes.push_back(place(head.name(), data[0]->line) + ": " +
                           excerpt(content(data[0]->text)) + " is taken as the columns' units");
    start = data[0]->text.data() + data[0]->text.size();
    data.erase(data.begin());
  }
  head.skip({layout.sample->data(), start});
  for (const SampleRow* row : data) {
    if (row->fits(layout.width())) layout.rows.push_back(*row);
  }
  return layout;
}

}  // namespace shoal::io
