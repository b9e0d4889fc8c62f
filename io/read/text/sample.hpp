#pragma once

// Reads the sample: the first lines of a text input, from which its layout is worked out.

#include <string>
#include <vector>

#include "read/byte_stream.hpp"
#include "read/text/numbers.hpp"
#include "read/text/scanner.hpp"

namespace shoal::io {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Names a line for a message, as in "file, line 7".
[[nodiscard]] std::string place(const std::string& input, std::int64_t line);

/// Throws the DataError for a record that is longer than max_line_bytes.
[[noreturn]] void fail_long_line(const std::string& input, std::int64_t line);

/// Reads a text input line by line, down to its first row.
class TextHead {
 public:
  explicit TextHead(ByteStream& stream);

  /// Returns the next line with its line break, if it has one. The result is empty at the end.
  [[nodiscard]] std::string_view peek_line();
  /// Returns the next lines, until sample_rows of them may be rows. The result ends in a line
  /// break.
  [[nodiscard]] std::string peek_sample();
  /// Tells whether nothing follows what peek_sample() returned.
  [[nodiscard]] bool ends_with(std::string_view sample);
  /// Moves past whole lines that have been peeked.
  void skip(std::string_view lines);

  [[nodiscard]] std::int64_t line() const { return line_; }
  [[nodiscard]] const std::string& name() const { return stream_->name(); }

 private:
  std::string_view peek_lines(bool sample);

  ByteStream* stream_;
  std::int64_t line_ = 1;
};

/// A record of the sample, with its line number and what each of its cells holds.
struct SampleRow : Record {
  SampleRow(const Scanner& scanner, std::string_view text, std::int64_t line);
  /// Fills `readings` and `numbers` from the cells.
  void classify_cells();

  std::int64_t line;
  std::vector<Reading> readings;  ///< by cell
  int numbers = 0;
};

/// Splits a sample into records, and leaves out the empty ones.
[[nodiscard]] std::vector<SampleRow> split_sample(const Scanner& scanner, std::string_view sample,
                                                  std::int64_t first_line);

}  // namespace shoal::io
