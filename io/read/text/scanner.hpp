#pragma once

// The lowest layer of the text reader, which finds the lines, records and cells in raw bytes.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace shoal::io {

/// As a delimiter, this stands for any run of spaces and tabs.
inline constexpr char blanks = ' ';

enum class Quoting {
  none,
  csv,  ///< "...", with "" for a quote; it may span lines
  arff  ///< "..." or '...', with backslash escapes, within a line
};

struct Cell {
  std::string_view text;  ///< without its quotes, but with its escapes
  char quote = 0;
  bool spans_lines = false;
};

/// A line, or several if quotes join them.
struct Record {
  enum class State {
    whole,
    open_quote,  ///< the text ends inside quotes
    stray_quote  ///< a quote runs into another line, and ends there in mid-cell
  };
  State state = State::whole;
  std::string_view text;    ///< with its line break; only the first line, unless it is whole
  std::vector<Cell> cells;  ///< at most max_columns + 1

  /// Returns the number of cells, without the empty ones at the end.
  [[nodiscard]] int filled() const;
  /// Tells whether the record has `width` cells. Empty cells past those are only stray delimiters.
  [[nodiscard]] bool fits(int width) const {
    return state == State::whole && filled() <= width && width <= std::ssize(cells);
  }
};

[[nodiscard]] inline bool is_line_break(char c) { return c == '\n' || c == '\r'; }

/// Steps over the LF, CRLF or CR at `p`.
[[nodiscard]] inline const char* past_line_break(const char* p, const char* end) {
  return p + (*p == '\r' && p + 1 < end && p[1] == '\n' ? 2 : 1);
}

/// Returns the first line, with its line break.
[[nodiscard]] std::string_view first_line(std::string_view text);
/// Returns `text` up to its last line break. A CR at the very end does not count: an LF may follow.
[[nodiscard]] std::string_view whole_lines(std::string_view text);
[[nodiscard]] std::int64_t count_lines(std::string_view text);
/// Returns a line without its line break and the blanks around it.
[[nodiscard]] std::string_view content(std::string_view line);

/// Splits text into records and cells. The text must end in a line break, which spares the loops
/// over its bytes a bounds check.
class Scanner {
 public:
  Scanner(char delimiter, Quoting quoting);

  [[nodiscard]] char delimiter() const { return delimiter_; }
  [[nodiscard]] Quoting quoting() const { return quoting_; }
  [[nodiscard]] char comment_mark() const { return quoting_ == Quoting::arff ? '%' : '#'; }
  [[nodiscard]] bool ends_cell(char c) const { return has(c, separator | line_break | remark); }
  [[nodiscard]] bool separates(char c) const { return has(c, separator); }

  [[nodiscard]] const char* past_padding(const char* p) const {
    while (has(*p, padding)) ++p;
    return p;
  }

  /// Reads the cell at `p`, which is past padding, and returns the byte that ends it. It returns
  /// `end` for an open quote, and null for a stray one.
  const char* cell(const char* p, const char* end, Cell& cell) const {
    return has(*p, quote) ? quoted_cell(p, end, cell) : plain_cell(p, p, cell);
  }

  /// Reads the record at the front of `text`.
  void record(std::string_view text, Record& record) const;

  /// Returns the complete records at the front of `lines`, whose meaning more text cannot change.
  [[nodiscard]] std::string_view whole_records(std::string_view lines) const;

  /// Returns the text of a cell with its escapes resolved.
  [[nodiscard]] std::string unescaped(const Cell& cell) const;

 private:
  static constexpr unsigned separator = 1, line_break = 2, padding = 4, quote = 8;
  /// In ARFF, a comment may follow a row on its line.
  static constexpr unsigned remark = 16;

  [[nodiscard]] bool has(char c, unsigned roles) const {
    return (roles_[static_cast<unsigned char>(c)] & roles) != 0;
  }
  const char* plain_cell(const char* start, const char* p, Cell& cell) const {
    while (!ends_cell(*p)) ++p;
    cell = {{start, p}};
    return p;
  }
  const char* quoted_cell(const char* start, const char* end, Cell& cell) const;

  char delimiter_;
  Quoting quoting_;
  std::array<std::uint8_t, 256> roles_{};
};

}  // namespace shoal::io
