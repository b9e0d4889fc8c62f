#pragma once

#include <cstdint>
#include <shoal/io/output_file.hpp>
#include <string>
#include <string_view>

namespace shoal::io {

/// Writes CSV a cell at a time, as in `csv.integer(7).text(name).end_row()`. Each finished row goes
/// to the OutputFile, which the caller commits.
class CsvWriter {
 public:
  explicit CsvWriter(OutputFile& out) : out_(&out) {}
  /// Keeps the rows in memory for take_rows() instead, which is faster for many short rows.
  CsvWriter() = default;

  /// Writes the shortest digits that read back as the same double.
  CsvWriter& number(double value);
  /// Does the same for a float, and so takes about half as many.
  CsvWriter& short_number(float value);
  /// Writes a whole number without an exponent, and any other as number() does.
  CsvWriter& weight(double value);
  CsvWriter& integer(std::int64_t value);
  /// Writes text, in quotes where needed. Text that a spreadsheet would run as a formula gets a
  /// leading apostrophe.
  CsvWriter& text(std::string_view value);
  CsvWriter& empty();
  void end_row();
  /// Returns the rows in memory, and forgets them. The view is valid until the next cell is
  /// written.
  [[nodiscard]] std::string_view take_rows();

 private:
  /// Makes space for that many more bytes, and returns a pointer to the end of the text.
  char* room(std::size_t bytes);
  void append(std::string_view bytes);
  template <class T>
  CsvWriter& digits(T value);

  OutputFile* out_ = nullptr;
  std::string text_;
  std::size_t size_ = 0;  ///< how many bytes of text_ are in use
};

}  // namespace shoal::io
