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

  /// The shortest digits that read back as the same double.
  CsvWriter& number(double value);
  CsvWriter& integer(std::int64_t value);
  /// Quoted where needed. Text that a spreadsheet would run as a formula gets a leading apostrophe.
  CsvWriter& text(std::string_view value);
  CsvWriter& empty();
  void end_row();

 private:
  CsvWriter& cell(std::string_view bytes);

  OutputFile* out_;
  std::string row_;
};

}  // namespace shoal::io
