#pragma once

#include "read/dates/date_parser.hpp"
#include "read/text/bad_row_advice.hpp"
#include "read/text/fault.hpp"

namespace shoal::io {

/// Turns a block of text into numeric rows. An ordinary row takes one quick pass over its bytes.
/// Any other line is split again as a Record, which settles what it is.
class RowParser {
 public:
  /// `layout`, `schema` and `options` must outlive the parser.
  RowParser(const TextLayout& layout, const FileSchema& schema, Selection selection,
            NumberStyle style, const ReadOptions& options);

  /// Parses a block. A bad row that may not be skipped ends the parsing, and sets `parsed.error`.
  void parse(const Block& block, ParsedBlock& parsed) const;

 private:
  /// The further columns of a date count down from `date`.
  static constexpr int unused = -1, label = -2, date = -3;

  /// Holds the cells of a row that are not numbers, and what one thread needs to read its date.
  struct TextCells {
    DateParser dates;
    Cell label;
    std::array<std::string_view, max_time_columns> date_parts;
    std::string joined;
  };

  template <bool expects_long>
  const char* quick_row(const char* p, const char* end, double* values, TextCells& texts) const;
  const char* other_cell(const char* p, const char* end, const int* slot, double* values,
                         TextCells& texts) const;
  /// Puts the date of `texts` in the last place of `values`, and returns whether it is one.
  bool read_date(TextCells& texts, double* values) const;
  Fault careful_row(const Record& record, double* values, TextCells& texts) const;
  Fault read_values(const Record& record, double* values, TextCells& texts) const;
  Fault::Kind read_number(std::string_view text, double& value) const;
  Fault::Kind read_time(const Record& record, double* values, TextCells& texts) const;
  [[nodiscard]] bool repeats_header(const Record& record) const;
  [[nodiscard]] bool swallows_rows(const Record& record, TextCells& texts) const;
  void keep_cells(std::string_view text, Record& record, Chunk& chunk) const;
  void count_gaps(const Record& record, TextCells& texts, ParsedBlock& parsed) const;
  void report(Fault fault, const Record& record, const Block& block, ParsedBlock& parsed) const;

  const TextLayout* layout_;
  const FileSchema* schema_;
  Selection selection_;
  NumberStyle style_;
  bool skip_bad_rows_;
  BadRowAdvice advice_;
  std::vector<int> decoded_;
  bool has_long_numbers_ = false;  ///< whether the sample has any
  bool finds_totals_ = false;
  /// This holds each column's place in a row of values, or `unused`, `label` or `date`. A date
  /// takes the last place.
  std::vector<int> slots_;
};

}  // namespace shoal::io
