#pragma once

#include "read/text/fault.hpp"

namespace shoal::io {

/// Turns a block of text into numeric rows. An ordinary row takes one quick pass over its bytes.
/// Any other line is split again as a Record, which settles what it is.
class RowParser {
 public:
  /// `layout` and `schema` must outlive the parser.
  RowParser(const TextLayout& layout, const FileSchema& schema, Selection selection,
            NumberStyle style, bool skip_bad_rows);

  /// Parses a block. A bad row that may not be skipped ends the parsing, and sets `parsed.error`.
  void parse(const Block& block, ParsedBlock& parsed) const;

 private:
  static constexpr int unused = -1, label = -2, date = -3;

  template <bool expects_long>
  const char* quick_row(const char* p, const char* end, double* values, Cell& label_cell) const;
  const char* other_cell(const char* p, const char* end, const int* slot, double* values,
                         Cell& label_cell) const;
  Fault careful_row(const Record& record, double* values) const;
  Fault read_values(const Record& record, double* values) const;
  [[nodiscard]] bool repeats_header(const Record& record) const;
  [[nodiscard]] bool swallows_rows(const Record& record) const;
  void report(Fault fault, const Record& record, const Block& block, ParsedBlock& parsed) const;

  const TextLayout* layout_;
  const FileSchema* schema_;
  Selection selection_;
  NumberStyle style_;
  bool skip_bad_rows_;
  std::vector<int> decoded_;
  bool has_long_numbers_ = false;  ///< whether the sample has any
  bool finds_totals_ = false;
  /// This holds each column's place in a row of values, or `unused`, `label` or `date`. A date
  /// takes the last place.
  std::vector<int> slots_;
};

}  // namespace shoal::io
