#include "read/text/row_parser.hpp"

#include <algorithm>
#include <shoal/errors.hpp>
#include <shoal/io/dates.hpp>
#include <utility>

#include <shoal/io/messages.hpp>

namespace shoal::io {
namespace {

/// Tells whether a cell starts a spreadsheet's row of sums. As a point, that row would lie far from
/// all others.
bool starts_totals(std::string_view first_cell) {
  if (first_cell.size() < 5 || std::string_view("TtGg").find(first_cell[0]) == std::string::npos)
    return false;
  const std::string word = folded(first_cell.substr(0, first_cell.find(':')));
  return word == "total" || word == "totals" || word == "grand total";
}

/// Tells whether `text` starts with the same `line` again. Logs and sensors write runs of equal
/// lines, and comparing one costs far less than parsing it. A line that ends in CR never matches,
/// since it may be the start of one that ends in CRLF.
bool repeats(std::string_view line, std::string_view text) {
  return line.ends_with('\n') && text.size() >= line.size() && text[line.size() - 1] == '\n' &&
         text.starts_with(line);
}

}  // namespace

RowParser::RowParser(const TextLayout& layout, const FileSchema& schema, Selection selection,
                     NumberStyle style, bool skip_bad_rows)
    : layout_(&layout),
      schema_(&schema),
      selection_(std::move(selection)),
      style_(style),
      skip_bad_rows_(skip_bad_rows),
      decoded_(selection_.decoded()),
      slots_(layout.width(), unused) {
  int slot = 0;
  for (const int column : decoded_) slots_[column] = slot++;
  if (selection_.dates) slots_[selection_.time] = date;
  if (selection_.label >= 0) slots_[selection_.label] = label;
  constexpr int short_cell = 16;  // 15 digits and a decimal mark
  has_long_numbers_ = std::ranges::any_of(layout.rows, [&](const Record& row) {
    return std::ranges::any_of(selection_.columns,
                               [&](int k) { return row.cells[k].text.size() > short_cell; });
  });
  // If "Total" occurs above other rows of the sample, it is a category like any other.
  finds_totals_ =
      std::none_of(layout.rows.begin(), layout.rows.end() - (layout.rows.empty() ? 0 : 1),
                   [](const Record& row) { return starts_totals(row.cells[0].text); });
}

void RowParser::parse(const Block& block, ParsedBlock& parsed) const {
  const Scanner& scanner = layout_->scanner;
  const std::size_t dims = decoded_.size();
  std::vector<double>& values = parsed.chunk.values;
  std::size_t used = 0;
  Record record;
  Cell label_cell;
  const auto read_row =
      has_long_numbers_ ? &RowParser::quick_row<true> : &RowParser::quick_row<false>;
  std::string_view above;  // the line before, if it was an ordinary row
  const char* const end = block.bytes.data() + block.bytes.size();
  for (const char* p = block.bytes.data(); p < end && !parsed.error;) {
    if (values.size() < used + dims) values.resize(used + dims + used / 8);
    if (repeats(above, {p, end})) {
      std::copy_n(&values[used - dims], dims, &values[used]);
      p += above.size();
    } else if (const char* next = (this->*read_row)(p, end, &values[used], label_cell)) {
      above = {std::exchange(p, next), next};
    } else {
      above = {};
      scanner.record({p, end}, record);
      expand_sparse_row(*layout_, record);
      p += record.text.size();
      if (const Fault fault = careful_row(record, &values[used]); fault.kind != Fault::Kind::none) {
        report(fault, record, block, parsed);
        continue;
      }
      if (selection_.label >= 0) label_cell = record.cells[selection_.label];
    }
    used += dims;
    ++parsed.chunk.input_rows;
    if (label_cell.quote != 0) {
      parsed.add_label(scanner.unescaped(label_cell));
    } else if (selection_.label >= 0) {
      parsed.add_label(label_cell.text);
    }
  }
  values.resize(used);
  if (selection_.time >= 0) parsed.extract_times(dims);
}

/// Returns the start of the next line, or null if this one is not an ordinary row.
template <bool expects_long>
const char* RowParser::quick_row(const char* p, const char* end, double* values,
                                 Cell& label_cell) const {
  const Scanner& scanner = layout_->scanner;
  constexpr int no_mark = 256;
  const char delimiter = scanner.delimiter();
  const int decimal = style_.decimal == delimiter ? no_mark : style_.decimal;
  p = scanner.past_padding(p);
  if (*p == scanner.comment_mark() || *p == '{') return nullptr;
  for (const int *slot = slots_.data(), *last = &slots_.back();; ++slot) {
    // A cell of one digit, as in flags and small counts, takes a shortcut.
    if (p[1] == delimiter && is_digit(*p) && *slot >= 0 && slot != last) {
      values[*slot] = *p - '0';
      p = scanner.past_padding(p + 2);
      continue;
    }
    const char* next =
        *slot >= 0 ? quick_number<expects_long>(p, end, decimal, values[*slot]) : nullptr;
    if (next == nullptr || !scanner.ends_cell(*next)) {
      next = other_cell(p, end, slot, values, label_cell);
      if (next == nullptr) return nullptr;
    }
    if (slot == last) {
      while (scanner.separates(*next)) ++next;
      return is_line_break(*next) ? past_line_break(next, end) : nullptr;
    }
    if (is_line_break(*next)) return nullptr;
    p = scanner.past_padding(next + 1);
  }
}

/// Reads a cell of an ordinary row that is not a plain number. Returns the byte that ends it, or
/// null.
inline const char* RowParser::other_cell(const char* p, const char* end, const int* slot,
                                         double* values, Cell& label_cell) const {
  const Scanner& scanner = layout_->scanner;
  if (*slot >= 0 && *p == '"') {
    const char* const quote = quick_number(p + 1, end, style_.decimal, values[*slot]);
    if (quote != nullptr && *quote == '"' && scanner.ends_cell(quote[1])) return quote + 1;
  }
  Cell cell;
  const char* const next = scanner.cell(p, end, cell);
  if (next == nullptr || next == end || cell.spans_lines) return nullptr;
  if (next == p && scanner.delimiter() == blanks) return nullptr;
  if (*slot >= 0) {
    const auto value = parse_number(cell.text, style_);
    values[*slot] = value.value_or(0);
    return value && is_coordinate(*value) ? next : nullptr;
  }
  if (*slot == date) {
    const auto time = parse_date(cell.text);
    values[decoded_.size() - 1] = time.value_or(0);
    return time ? next : nullptr;
  }
  if (*slot == label) label_cell = cell;
  return slot == slots_.data() && finds_totals_ && starts_totals(cell.text) ? nullptr : next;
}

/// Reads a record that quick_row() refused, and returns what is wrong with it, if anything.
Fault RowParser::careful_row(const Record& record, double* values) const {
  using Kind = Fault::Kind;
  const bool whole = record.state == Record::State::whole;
  const bool no_cells = whole && !record.cells.empty() && record.filled() == 0;
  if (content(record.text).empty() &&
      !(no_cells && record.fits(layout_->width()) && record.cells.size() > 1)) {
    return {Kind::no_row};
  }
  if (no_cells) return {Kind::empty};
  if (layout_->is_comment(record)) return {Kind::comment};
  if (!whole || swallows_rows(record)) return {Kind::quote};
  if (!record.fits(layout_->width())) return {Kind::width};
  const Fault fault = read_values(record, values);
  if (fault.kind == Kind::text && repeats_header(record)) return {Kind::no_row};
  return finds_totals_ && starts_totals(record.cells[0].text) ? Fault{Kind::totals} : fault;
}

/// Reads a record's values. Text is reported ahead of a missing value, because the row would
/// otherwise be skipped and the text go unnoticed.
Fault RowParser::read_values(const Record& record, double* values) const {
  Fault fault;
  for (const int column : decoded_) {
    const std::string_view text = record.cells[column].text;
    const bool is_date = slots_[column] == date;
    const auto value = is_date ? parse_date(text) : parse_number(text, style_);
    if (!value && !is_missing(text)) {
      return {Fault::Kind::text, column, is_date};
    }
    if (value && is_coordinate(*value)) {
      values[is_date ? decoded_.size() - 1 : slots_[column]] = *value;
    } else if (fault.kind == Fault::Kind::none) {
      fault = {value && !std::isnan(*value) ? Fault::Kind::range : Fault::Kind::missing, column};
    }
  }
  return fault;
}

/// Tells whether a record is the header again, as happens in files that were joined with cat.
bool RowParser::repeats_header(const Record& record) const {
  // A byte order mark keeps the quotes of the first name from being seen as such.
  Record bare = record;
  if (record.text.starts_with(byte_order_mark)) {
    layout_->scanner.record(record.text.substr(byte_order_mark.size()), bare);
  }
  for (int k = 0; k < layout_->width(); ++k) {
    if (!bare.fits(layout_->width()) ||
        folded(layout_->scanner.unescaped(bare.cells[k])) != folded(layout_->names[k])) {
      return false;
    }
  }
  return true;
}

/// Tells whether a quoted cell has swallowed rows. Two lone quotes in a column, such as ditto
/// marks, turn the rows between them into one valid CSV cell.
bool RowParser::swallows_rows(const Record& record) const {
  const std::string_view first = first_line(record.text);
  if (first.size() == record.text.size()) return false;
  const Scanner unquoted(layout_->scanner.delimiter(), Quoting::none);
  std::vector<double> values(decoded_.size());
  Record line;
  const auto is_row = [&](std::string_view text) {
    unquoted.record(text, line);
    return line.fits(layout_->width()) &&
           read_values(line, values.data()).kind == Fault::Kind::none;
  };
  return is_row(first) && is_row(record.text.substr(first.size()));
}

void RowParser::report(Fault fault, const Record& record, const Block& block,
                       ParsedBlock& parsed) const {
  using Kind = Fault::Kind;
  const auto where = [&] {
    const auto above = static_cast<std::size_t>(record.text.data() - block.bytes.data());
    return place(schema_->input, block.first + count_lines({block.bytes.data(), above}));
  };
  const auto reason = [&] { return where() + explain(fault, record, *layout_, *schema_); };
  if (fault.kind == Kind::no_row) return;
  if (fault.kind == Kind::comment) {
    if (parsed.first_comment.empty() && !layout_->is_declared()) parsed.first_comment = where();
    return;
  }
  // Skipping a record that swallowed rows would lose them uncounted.
  const bool swallowed = fault.kind == Kind::quote && record.state == Record::State::whole;
  if (swallowed || (fault.kind >= Kind::text && !skip_bad_rows_)) {
    const char* advice = swallowed ? "" : "; --skip-bad-rows skips such rows";
    parsed.error = std::make_exception_ptr(DataError(reason() + advice));
  } else {
    parsed.skip(reason, fault.kind == Kind::empty);
  }
}

}  // namespace shoal::io
