#pragma once

// Works out from a sample of its first lines how a text input is written: its delimiter, header,
// columns and decimal mark.

#include <memory>
#include <optional>
#include <shoal/io/table_reader.hpp>

#include "read/decoder.hpp"
#include "read/missing_values.hpp"
#include "read/text/sample.hpp"

namespace shoal::io {

/// A sample as one delimiter splits it.
struct SampleSplit {
  SampleSplit(char delimiter, std::string_view sample, std::int64_t first_line,
              const MissingValues& missing);

  Scanner scanner;
  std::vector<SampleRow> rows;
  int cells = 0;              ///< cells per row, by the rows' vote; 0 if no row holds a number
  int width = 0;              ///< the same, less the last cells that are empty in all those rows
  std::vector<bool> numeric;  ///< for each of `cells`

  /// Tells whether a row holds numbers, and has the usual number of cells.
  [[nodiscard]] bool is_typical(const SampleRow& row) const;
  /// Tells whether a row has words, and no number, above the numeric columns.
  [[nodiscard]] bool names_columns(const SampleRow& row) const;
};

/// Returns the character for --delimiter, if one is given. Throws InvalidArgument if it is not
/// allowed.
[[nodiscard]] std::optional<char> given_delimiter(const ReadOptions& options);

/// Splits by the delimiter that is given, or else by the one that explains the sample best.
[[nodiscard]] SampleSplit split_best(std::string_view sample, std::int64_t first_line,
                                     const ReadOptions& options);

/// Describes how the rows of a text input are written.
struct TextLayout {
  Scanner scanner{',', Quoting::csv};
  MissingValues missing;
  std::string unset;  ///< what the file itself declares to stand for a missing value
  std::vector<std::string> names;
  std::vector<bool> numeric;
  bool has_types = false;  ///< whether the file declares which columns are numeric
  /// In ARFF, this holds each column's format of dates, which is empty if it declares none.
  std::vector<std::string> date_formats;
  /// In ARFF, this holds each column's value for a sparse row that leaves it out.
  std::vector<std::string> implied;
  std::vector<std::string> notes;

  std::unique_ptr<const std::string> sample;  ///< what `rows` point into
  std::vector<SampleRow> rows;                ///< the sample's rows of data that fit the columns

  [[nodiscard]] int width() const { return static_cast<int>(names.size()); }
  [[nodiscard]] bool is_arff() const { return scanner.quoting() == Quoting::arff; }
  /// Tells whether a cell stands for a missing value.
  [[nodiscard]] bool is_gap(std::string_view text) const {
    return is_missing(text) || text == unset || missing.has_text(text);
  }
  /// Tells whether a record is a comment. A line that starts with '#' may also be a row, as in
  /// "#N/A,2" or "#ff0000,2".
  [[nodiscard]] bool is_comment(const Record& record) const;
};

/// Each of these reads down to the first row, and returns nothing if there is none.
[[nodiscard]] std::optional<TextLayout> read_delimited_head(TextHead& head, std::string sample,
                                                            const ReadOptions& options);
[[nodiscard]] std::optional<TextLayout> read_arff_head(TextHead& head,
                                                       const MissingValues& missing);
[[nodiscard]] std::optional<TextLayout> read_zeek_head(TextHead& head,
                                                       const MissingValues& missing);

[[nodiscard]] bool is_arff(std::string_view sample);
[[nodiscard]] bool is_zeek(std::string_view sample);

/// Tells whether a row holds the units of the columns, as in ",m,mg/L".
[[nodiscard]] bool holds_units(const SampleRow& row);

/// Turns ARFF's "{1 X, 3 Y}" into one cell for each column. A malformed sparse row is left with no
/// cells, and any other record is unchanged.
void expand_sparse_row(const TextLayout& layout, Record& record);

/// Returns the decimal mark that the sample shows in `columns`. Throws DataError if it is
/// ambiguous.
[[nodiscard]] NumberStyle settle_number_style(const TextLayout& layout, const FileSchema& schema,
                                              const std::vector<int>& columns);

}  // namespace shoal::io
