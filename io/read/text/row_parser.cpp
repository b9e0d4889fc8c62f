#include "read/text/row_parser.hpp"

#include <algorithm>
#include <shoal/errors.hpp>
#include <utility>

#include <shoal/io/messages.hpp>
#include "read/text/time_column.hpp"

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
                     NumberStyle style, const ReadOptions& options)
    : layout_(&layout),
      schema_(&schema),
      selection_(std::move(selection)),
      style_(style),
      skip_bad_rows_(options.skip_bad_rows),
      advice_(layout, schema, selection_, style, options.missing),
      decoded_(selection_.decoded()),
      slots_(layout.width(), unused) {
  int slot = 0;
  for (const int column : decoded_) slots_[column] = slot++;
  if (selection_.dates) {
    slot = date;
    for (const int column : selection_.time_columns()) slots_[column] = slot--;
  }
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
  TextCells texts{DateParser(selection_.time_format)};
  const auto read_row =
      has_long_numbers_ ? &RowParser::quick_row<true> : &RowParser::quick_row<false>;
  std::string_view above;  // the line before, if it was an ordinary row
  const char* const end = block.bytes.data() + block.bytes.size();
  for (const char* p = block.bytes.data(); p < end && !parsed.error;) {
    if (values.size() < used + dims) values.resize(used + dims + used / 8);
    const char* const start = p;
    if (repeats(above, {p, end})) {
      std::copy_n(values.data() + used - dims, dims, values.data() + used);
      p += above.size();
    } else if (const char* next = (this->*read_row)(p, end, values.data() + used, texts);
               next != nullptr && (!selection_.dates || read_date(texts, values.data() + used))) {
      above = {std::exchange(p, next), next};
    } else {
      above = {};
      scanner.record({p, end}, record);
      expand_sparse_row(*layout_, record);
      p += record.text.size();
      const Fault fault = careful_row(record, values.data() + used, texts);
      if (fault.kind == Fault::Kind::missing || fault.kind == Fault::Kind::range) {
        count_gaps(record, texts, parsed);
      }
      if (fault.kind != Fault::Kind::none) {
        report(fault, record, block, parsed);
        keep_cells({start, end}, record, parsed.chunk);
        continue;
      }
      if (selection_.label >= 0) texts.label = record.cells[selection_.label];
    }
    used += dims;
    ++parsed.chunk.input_rows;
    if (texts.label.quote != 0) {
      parsed.add_label(scanner.unescaped(texts.label));
    } else if (selection_.label >= 0) {
      parsed.add_label(texts.label.text);
    }
    if (!selection_.kept.empty()) keep_cells({start, end}, record, parsed.chunk);
  }
  values.resize(used);
  if (selection_.time >= 0) parsed.extract_times(dims);
}

/// Adds the kept cells of the record at the start of `text`, if the chunk has counted it as a row.
void RowParser::keep_cells(std::string_view text, Record& record, Chunk& chunk) const {
  if (std::ssize(chunk.kept) == chunk.input_rows * std::ssize(selection_.kept)) return;
  layout_->scanner.record(text, record);
  expand_sparse_row(*layout_, record);
  for (const int k : selection_.kept) {
    if (k >= std::ssize(record.cells)) {
      chunk.kept.emplace_back();
    } else if (const Cell& cell = record.cells[k]; cell.quote != 0) {
      chunk.kept.emplace_back(layout_->scanner.unescaped(cell));
    } else {
      chunk.kept.emplace_back(trimmed(cell.text));
    }
  }
}

/// Returns the start of the next line, or null if this one is not an ordinary row.
template <bool expects_long>
const char* RowParser::quick_row(const char* p, const char* end, double* values,
                                 TextCells& texts) const {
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
      next = other_cell(p, end, slot, values, texts);
      if (next == nullptr) return nullptr;
    }
    if (slot == last) {
      while (scanner.separates(*next)) ++next;
      return is_line_break(*next) ? past_line_break(next, end) : nullptr;
    }
    if (!scanner.separates(*next)) return nullptr;
    p = scanner.past_padding(next + 1);
  }
}

/// Reads a cell of an ordinary row that is not a plain number. Returns the byte that ends it, or
/// null.
inline const char* RowParser::other_cell(const char* p, const char* end, const int* slot,
                                         double* values, TextCells& texts) const {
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
  if (*slot <= date) {
    texts.date_parts[date - *slot] = cell.text;
    return layout_->missing.has_text(cell.text) ? nullptr : next;
  }
  if (*slot == label) {
    if (cell.text.size() > max_label_bytes) return nullptr;
    texts.label = cell;
  }
  return slot == slots_.data() && finds_totals_ && starts_totals(cell.text) ? nullptr : next;
}

bool RowParser::read_date(TextCells& texts, double* values) const {
  std::string_view text = texts.date_parts[0];
  if (!selection_.time_parts.empty()) {
    const auto parts = std::span(texts.date_parts).first(1 + selection_.time_parts.size());
    if (std::ranges::any_of(parts, [](auto part) { return trimmed(part).empty(); })) return false;
    join_cells(parts, texts.joined);
    text = texts.joined;
  }
  const auto time = texts.dates.parse(text);
  values[decoded_.size() - 1] = time.value_or(0);
  return time.has_value();
}

/// Reads a record that quick_row() refused, and returns what is wrong with it, if anything.
Fault RowParser::careful_row(const Record& record, double* values, TextCells& texts) const {
  using Kind = Fault::Kind;
  const bool whole = record.state == Record::State::whole;
  const bool no_cells = whole && !record.cells.empty() && record.filled() == 0;
  if (content(record.text).empty() &&
      !(no_cells && record.fits(layout_->width()) && record.cells.size() > 1)) {
    return {Kind::no_row};
  }
  if (layout_->is_comment(record)) return {Kind::comment};
  if (no_cells) return {Kind::empty};
  if (!whole || swallows_rows(record, texts)) return {Kind::quote};
  if (!record.fits(layout_->width())) return {Kind::width};
  const Fault fault = read_values(record, values, texts);
  if (fault.kind == Kind::text && repeats_header(record)) return {Kind::no_row};
  if (const int k = selection_.label; k >= 0 && record.cells[k].text.size() > max_label_bytes) {
    return {Kind::long_label, k};
  }
  return finds_totals_ && starts_totals(record.cells[0].text) ? Fault{Kind::totals} : fault;
}

Fault::Kind RowParser::read_number(std::string_view text, double& value) const {
  using Kind = Fault::Kind;
  const auto number = parse_number(text, style_);
  value = number.value_or(NAN);
  if (selection_.limits_values) value = std::min(value, max_coordinate);
  if (is_coordinate(value)) return Kind::none;
  if (layout_->missing.has_text(text) || layout_->missing.has_number(value)) return Kind::listed;
  if (!number) return layout_->is_gap(text) ? Kind::missing : Kind::text;
  return std::isnan(value) ? Kind::missing : Kind::range;
}

Fault::Kind RowParser::read_time(const Record& record, double* values, TextCells& texts) const {
  using Kind = Fault::Kind;
  if (!selection_.dates) {
    return read_number(record.cells[selection_.time].text, values[decoded_.size() - 1]);
  }
  for (const int column : selection_.time_columns()) {
    const std::string_view text = record.cells[column].text;
    if (layout_->is_gap(text))
      return layout_->missing.has_text(text) ? Kind::listed : Kind::missing;
    texts.date_parts[date - slots_[column]] = text;
  }
  return read_date(texts, values) ? Kind::none : Kind::text;
}

/// Reads a record's values, and returns the gravest fault among them. Text is reported ahead of a
/// missing value, because the row would otherwise be skipped and the text go unnoticed.
Fault RowParser::read_values(const Record& record, double* values, TextCells& texts) const {
  Fault fault;
  for (const int column : decoded_) {
    const Fault::Kind kind = column == selection_.time
                                 ? read_time(record, values, texts)
                                 : read_number(record.cells[column].text, values[slots_[column]]);
    if (kind > fault.kind) fault = {kind, column};
  }
  return fault;
}

/// Counts which coordinates a skipped row lacks, unless it lacks something else too.
void RowParser::count_gaps(const Record& record, TextCells& texts, ParsedBlock& parsed) const {
  std::vector<double> values(decoded_.size());
  const auto lacks = [&](int slot) {
    const int column = decoded_[slot];
    return (column == selection_.time
                ? read_time(record, values.data(), texts)
                : read_number(record.cells[column].text, values[slot])) > Fault::Kind::listed;
  };
  for (int slot = selection_.coordinates; slot < std::ssize(decoded_); ++slot) {
    if (lacks(slot)) return;
  }
  ++parsed.gap_rows;
  parsed.gaps.resize(selection_.coordinates);
  for (int slot = 0; slot < selection_.coordinates; ++slot)
    parsed.gaps[slot] += lacks(slot) ? 1 : 0;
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
bool RowParser::swallows_rows(const Record& record, TextCells& texts) const {
  const std::string_view first = first_line(record.text);
  if (first.size() == record.text.size()) return false;
  const Scanner unquoted(layout_->scanner.delimiter(), Quoting::none);
  std::vector<double> values(decoded_.size());
  Record line;
  const auto is_row = [&](std::string_view text) {
    unquoted.record(text, line);
    return line.fits(layout_->width()) &&
           read_values(line, values.data(), texts).kind == Fault::Kind::none;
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
  const auto reason = [&] {
    return where() + explain(fault, record, *layout_, *schema_, selection_);
  };
  if (fault.kind == Kind::no_row) return;
  if (fault.kind == Kind::comment) {
    if (parsed.first_comment.empty() && !layout_->has_types) parsed.first_comment = where();
    return;
  }
  // Skipping a record that swallowed rows would lose them uncounted.
  const bool swallowed = fault.kind == Kind::quote && record.state == Record::State::whole;
  if (swallowed || (fault.kind >= Kind::text && !skip_bad_rows_)) {
    const std::string advice = swallowed ? "" : advice_(fault, record);
    parsed.error = std::make_exception_ptr(DataError(reason() + advice));
  } else {
    parsed.skip(reason, fault.kind <= Kind::listed);
  }
}

}  // namespace shoal::io
