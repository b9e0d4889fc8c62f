#pragma once

// This header declares TableReader, which reads rows of numbers from delimited text, ARFF, NumPy
// and HDF5 inputs.

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <shoal/errors.hpp>
#include <shoal/io/read_split.hpp>
#include <shoal/schema.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace shoal::io {

/// A line of text may be at most this long, as may a record whose quotes join several lines.
inline constexpr std::size_t max_line_bytes = std::size_t{16} << 20U;
inline constexpr int max_columns = 200'000;
inline constexpr std::size_t max_label_bytes = 16 << 10;

/// As ReadOptions::time_format, this takes the times for numbers, even if they look like 20240309.
inline constexpr std::string_view times_as_numbers = "number";

using shoal::Column;

/// Says which columns become coordinates when ReadOptions::columns names none.
enum class Unlisted : std::uint8_t {
  automatic,  ///< every numeric column with no other role, except a plain row counter
  none,
  all,  ///< every column, except a first one that names the rows
};

struct ReadOptions {
  /// Lists the coordinate columns by name, 1-based number or range, as in "1,5-8,depth". If it is
  /// empty, `unlisted` decides.
  std::string columns;
  /// Asks for exactly these columns, as another reader's columns() gave them. They are found by
  /// name where both sides have names, and otherwise by position, unless `columns` says where they
  /// are.
  std::vector<Column> model_columns;
  Unlisted unlisted = Unlisted::automatic;
  /// Lists further numeric columns to read. Those that are not also coordinates follow the
  /// coordinates in each row.
  std::string values;
  /// Gives the name or number of the column of class labels. It is empty if there is none.
  std::string label;
  /// Gives the name or number of the column of times, which are numbers or dates. In text, a date
  /// may span several columns, as in "Date,Time". It is empty if there is none.
  std::string time;
  /// --time-format says how the dates in text are written, as in "%d/%m/%Y", or is
  /// times_as_numbers. If it is empty, the first rows decide.
  std::string time_format;
  /// --missing lists further values that stand for a missing one, as in "-200,-9999,n/a".
  std::string missing;
  /// These labels keep the numbers that another reader's classes() gave them.
  std::vector<std::string> known_classes;
  /// If this is set, next() gives an empty chunk when no row has come for this long.
  std::optional<std::chrono::milliseconds> patience;
  /// Once this flag is set, inputs that cannot be read again end early. Every whole row that has
  /// already been read from a pipe is still delivered.
  const std::atomic<bool>* interrupted = nullptr;
  /// Skips rows with text in a used column, and allows over 5% of the rows to be skipped.
  bool skip_bad_rows = false;
  /// Skips such rows too if an input cannot be read again, but keeps the limit of 5%.
  bool outlast_bad_rows = false;
  /// Delivers the rows of all inputs oldest first, as if they were one input. It holds them all in
  /// memory. Only a run heeds it, and not a TableReader.
  bool sort_by_time = false;
  /// At most this many threads parse. 0 means one for each core that the process may use.
  int threads = 0;
  /// About this much input makes one Chunk. The default stays within a core's cache.
  std::size_t block_bytes = std::size_t{256} << 10U;

  // The remaining options say how delimited text is written. Each is worked out from the first rows
  // unless it is given.

  /// --delimiter is one character, "tab", or "space" for runs of spaces and tabs.
  std::string delimiter;
  /// --decimal is "." or ",". Once it is given, the other mark may separate thousands.
  std::string decimal;
  /// --header says whether the first row holds the names of the columns.
  std::optional<bool> header;
  /// --skip-lines gives the number of lines above the table in each file.
  std::optional<std::int64_t> skip_lines;

  /// Reads a value above max_coordinate, such as infinity, as that number.
  bool limits_values = false;

  /// Gives the name or number of a column of weights, which comes last in each row.
  std::string weight;
  /// Lists columns whose cells are delivered as text, in Chunk::kept.
  std::string keep;
};

/// Describes one input.
struct InputFile {
  std::string path;
  std::string object;  ///< the path within an HDF5 file, if one is named
  std::int64_t bytes = 0;
  bool repeatable = false;  ///< whether it can be read a second time
};

/// Reports that none of the inputs has a row.
class NoRowsError : public DataError {
 public:
  using DataError::DataError;
};

/// Reads several inputs as one stream of numeric rows, in bounded memory, ahead of the caller.
class TableReader {
 public:
  /// Opens the inputs, and reads enough to settle the columns. An input is a path,
  /// "file.h5:/dataset" or "-" for stdin. With a split, all its ranks must call next() together.
  TableReader(const std::vector<std::string>& inputs, ReadOptions options,
              const ReadSplit& split = {});
  ~TableReader();

  [[nodiscard]] const std::vector<Column>& columns() const;
  /// Returns how many of the first columns() are coordinates.
  [[nodiscard]] int coordinates() const;
  /// Returns the positions among columns() of those that ReadOptions::values lists.
  [[nodiscard]] const std::vector<int>& value_positions() const;

  /// Returns the columns that ReadOptions::keep lists.
  [[nodiscard]] std::vector<Column> kept_columns() const;

  /// Tells whether the time column holds dates, judging by the first rows.
  [[nodiscard]] bool has_dates() const;
  /// Returns the format that was given, or else that of the first input, as a value for
  /// ReadOptions::time_format. It is empty for ISO 8601 and for numbers that were found to be such.
  [[nodiscard]] std::string time_format() const;
  [[nodiscard]] const std::vector<InputFile>& files() const;

  /// Fills `chunk`, reusing its storage, and returns false at the end. Throws DataError on a bad
  /// row, once the rows before it are delivered, and at the end if too many rows were skipped.
  bool next(Chunk& chunk);
  /// Ends a pipe as ReadOptions::interrupted does. It needs that flag or `outlast_bad_rows`.
  void end_early();

  /// Returns the distinct labels so far, in order of appearance, up to max_classes of them.
  [[nodiscard]] const std::vector<std::string>& classes() const;
  /// Tells whether there were more than max_classes labels. Rows with the extra ones get -1.
  [[nodiscard]] bool classes_overflowed() const;

  [[nodiscard]] std::int64_t skipped_rows() const;
  /// Says where the first skipped row is and why it was skipped. It is empty until there is one.
  [[nodiscard]] const std::string& first_skip_reason() const;
  /// Returns the one-line notes for the user that have come up since the last call, such as which
  /// columns were chosen and why the first rows were skipped.
  [[nodiscard]] std::vector<std::string> take_notes();
  /// Does the same for warnings, such as that -9999 may stand for a missing value.
  [[nodiscard]] std::vector<std::string> take_warnings();
  /// Returns the share of the input that has been delivered, or nothing for a pipe.
  [[nodiscard]] std::optional<double> progress() const;
  /// Tells whether every input can be read a second time.
  [[nodiscard]] bool repeatable() const;

 private:
  class Pipeline;
  std::unique_ptr<Pipeline> pipeline_;
};

}  // namespace shoal::io
