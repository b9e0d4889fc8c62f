#pragma once

#include <memory>
#include <optional>
#include <shoal/io/table_reader.hpp>

#include "read/source.hpp"
#include "read/text/sample.hpp"

namespace shoal::io {

/// A sample as one delimiter splits it.
struct Split {
  Split(char delimiter, std::string_view sample, std::int64_t first_line);

  Scanner scanner;
  std::vector<SampleRow> rows;
  int cells = 0;              ///< in the rows that hold the most numbers; 0 if none holds any
  int width = 0;              ///< the same without the cells that are empty at the end of all
  std::vector<bool> numeric;  ///< for each of `cells`

  /// Whether a row is one of those that `cells` stands for.
  [[nodiscard]] bool is_typical(const SampleRow& row) const;
  /// Whether a row has words, and no number, above the numeric columns.
  [[nodiscard]] bool names_columns(const SampleRow& row) const;
};

/// The character for --delimiter, if one is given. Throws InvalidArgument if it cannot be one.
[[nodiscard]] std::optional<char> given_delimiter(const ReadOptions& options);

/// Splits by the delimiter that is given, or else by the one that explains the sample best.
[[nodiscard]] Split split_best(std::string_view sample, std::int64_t first_line,
                               const ReadOptions& options);

/// How the rows of a text input are written.
struct Layout {
  Scanner scanner{',', Quoting::csv};
  std::vector<std::string> names;
  std::vector<bool> numeric;
  /// ARFF only: what a cell stands for that a sparse row leaves out.
  std::vector<std::string> implied;
  std::vector<std::string> notes;

  std::unique_ptr<const std::string> sample;  ///< what `rows` point into
  std::vector<SampleRow> rows;                ///< the sample's rows of data that fit the columns

  [[nodiscard]] int width() const { return static_cast<int>(names.size()); }
  /// Whether a header declares the columns and their types, as in ARFF.
  [[nodiscard]] bool is_declared() const { return scanner.quoting() == Quoting::arff; }
  /// A line that starts with '#' may also be a row, as in "#N/A,2" or "#ff0000,2".
  [[nodiscard]] bool is_comment(const Record& record) const;
};

/// Each reads down to the first row. They give nothing if there is none.
[[nodiscard]] std::optional<Layout> read_delimited_head(TextHead& head, std::string sample,
                                                        const ReadOptions& options);
[[nodiscard]] std::optional<Layout> read_arff_head(TextHead& head);

[[nodiscard]] bool is_arff(std::string_view sample);

/// Turns ARFF's "{1 X, 3 Y}" into one cell a column. Any other record, or a malformed one, stays.
void expand_sparse_row(const Layout& layout, Record& record);

/// The decimal mark that the sample shows in `columns`. Throws DataError if that is ambiguous.
[[nodiscard]] NumberStyle settle_number_style(const Layout& layout, const Schema& schema,
                                              const std::vector<int>& columns);

}  // namespace shoal::io
