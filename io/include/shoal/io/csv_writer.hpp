#pragma once

#include <cstdint>
#include <shoal/io/output_file.hpp>
#include <string>
#include <string_view>

namespace shoal::io {

/// Writes rows of cells, as in `csv.integer(7).text(name).end_row()`. Each ended row is in the
/// OutputFile, which the caller commits.
class CsvWriter {
 public:
  explicit CsvWriter(OutputFile& out) : out_(&out) {}
  /// Keeps the rows in memory instead, which is faster for many short ones.
  CsvWriter() = default;

  /// The shortest digits that read back as the same double.
  CsvWriter& number(double value);
  CsvWriter& integer(std::int64_t value);
  /// Quoted where needed. Text that a spreadsheet would run as a formula gets a leading apostrophe.
  CsvWriter& text(std::string_view value);
  CsvWriter& empty();
  void end_row();
  /// The rows in memory, which it then forgets. They are valid until the next cell.
  [[nodiscard]] std::string_view take_rows();

 private:
  /// The end of the text, with space for that many bytes more.
  char* room(std::size_t bytes);
  void append(std::string_view bytes);
  template <class T>
  CsvWriter& digits(T value);

  OutputFile* out_ = nullptr;
  std::string text_;
  std::size_t size_ = 0;  ///< of the part of text_ that is in use
};

}  // namespace shoal::io
