#include "read/text/scanner.hpp"

#include <algorithm>
#include <shoal/io/table_reader.hpp>

#include <shoal/io/messages.hpp>

namespace shoal::io {

int Record::filled() const {
  auto count = static_cast<int>(cells.size());
  while (count > 0 && trimmed(cells[count - 1].text).empty()) --count;
  return count;
}

std::string_view first_line(std::string_view text) {
  const std::size_t length =
      std::find_if(text.begin(), text.end(), [](char c) { return is_line_break(c); }) -
      text.begin();
  return text.substr(0, length + (text.substr(length, 2) == "\r\n" ? 2 : 1));
}

std::string_view whole_lines(std::string_view text) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  while (!text.empty() && !is_line_break(text.back())) text.remove_suffix(1);
  return text;
}

std::int64_t count_lines(std::string_view text) {
  if (text.empty()) return 0;
  std::int64_t lines = is_line_break(text.back()) ? 1 : 0;
  // The compiler vectorises branch-free sums of one byte. A span is short enough not to overflow.
  constexpr std::size_t span = 240;
  for (std::size_t first = 0; first < text.size() - 1; first += span) {
    const std::size_t last = std::min(first + span, text.size() - 1);
    std::uint8_t sum = 0;
    for (std::size_t i = first; i < last; ++i) {
      const auto is = [](bool condition) { return static_cast<std::uint8_t>(condition); };
      sum += is(text[i] == '\n') | (is(text[i] == '\r') & is(text[i + 1] != '\n'));
    }
    lines += sum;
  }
  return lines;
}

std::string_view content(std::string_view line) {
  // DOS programs end a file with 0x1A.
  return trimmed(line.substr(0, line.find_last_not_of("\r\n\x1A") + 1));
}

Scanner::Scanner(char delimiter, Quoting quoting) : delimiter_(delimiter), quoting_(quoting) {
  roles_[' '] = roles_['\t'] = delimiter == blanks ? padding | separator : padding;
  roles_['\n'] = roles_['\r'] = line_break;
  if (quoting != Quoting::none) roles_['"'] = quote;
  if (quoting == Quoting::arff) roles_['\''] = quote;
  if (quoting == Quoting::arff) roles_['%'] = remark;
  if (delimiter != blanks) roles_[static_cast<unsigned char>(delimiter)] = separator;
}

const char* Scanner::quoted_cell(const char* start, const char* end, Cell& cell) const {
  const bool arff = quoting_ == Quoting::arff;
  bool spans_lines = false;
  const char* p = start + 1;
  for (;; ++p) {
    if (p == end) return end;
    if (is_line_break(*p)) {
      if (arff) return nullptr;
      spans_lines = true;
    } else if (arff ? *p == '\\' && !is_line_break(p[1]) : *p == '"' && p[1] == '"') {
      ++p;
    } else if (*p == *start) {
      break;
    }
  }
  const char* const next = ends_cell(p[1]) ? p + 1 : past_padding(p + 1);
  if (ends_cell(*next)) {
    cell = {{start + 1, p}, *start, spans_lines};
    return next;
  }
  // As in `"Big" Joe`, the quotes are part of the text.
  return spans_lines ? nullptr : plain_cell(start, next, cell);
}

void Scanner::record(std::string_view text, Record& record) const {
  const char* const start = text.data();
  const char* p = past_padding(start);
  // A quote in a comment must not reach into the rows below.
  const bool comment = *p == comment_mark();
  if (comment) text = first_line(text);
  const char* const end = start + text.size();
  record.cells.clear();
  for (Cell next;;) {
    p = cell(p, end, next);
    if (p == nullptr || p == end) {
      record.state = p == end && !comment ? Record::State::open_quote : Record::State::stray_quote;
      record.text = first_line(text);
      return;
    }
    if (record.cells.size() <= max_columns) record.cells.push_back(next);
    if (!separates(*p)) break;
    p = past_padding(p + 1);
    if (delimiter_ == blanks && has(*p, line_break | remark)) break;
  }
  while (!is_line_break(*p)) ++p;
  record.state = Record::State::whole;
  record.text = {start, past_line_break(p, end)};
}

std::string_view Scanner::whole_records(std::string_view lines) const {
  if (quoting_ != Quoting::csv) return lines;
  Record quoted;
  for (std::size_t done = 0;;) {
    std::size_t start = lines.find('"', done);
    if (start == std::string_view::npos) return lines;
    while (start > done && !is_line_break(lines[start - 1])) --start;
    record(lines.substr(start), quoted);
    if (quoted.state == Record::State::open_quote) return lines.substr(0, start);
    done = start + quoted.text.size();
  }
}

std::string Scanner::unescaped(const Cell& cell) const {
  if (cell.quote == 0) return std::string(cell.text);
  const char escape = quoting_ == Quoting::arff ? '\\' : '"';
  std::string text;
  for (std::size_t i = 0; i < cell.text.size(); ++i) {
    char c = cell.text[i];
    if (c == escape) {
      c = cell.text[++i];
      const std::size_t control = std::string_view("nrt").find(c);
      if (control != std::string_view::npos) c = "\n\r\t"[control];
    }
    text += c;
  }
  return text;
}

}  // namespace shoal::io
