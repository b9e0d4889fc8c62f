#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <shoal/errors.hpp>
#include <shoal/io/read_split.hpp>
#include <shoal/schema.hpp>
#include <string>
#include <vector>

namespace shoal::io {

/// The longest line of text, or record if quotes join several lines.
inline constexpr std::size_t max_line_bytes = std::size_t{16} << 20U;
inline constexpr int max_columns = 200'000;

using shoal::Column;

/// The coordinates of an input for which none are named.
enum class Unlisted : std::uint8_t {
  automatic,  ///< as ReadOptions::columns says
  none,
  all,  ///< every column, but for a first one that names the rows
};

struct ReadOptions {
  /// Names, 1-based numbers and ranges ("1,5-8,depth"). Empty: every numeric column with no other
  /// role, but for a plain row counter.
  std::string columns;
  /// Exactly these columns, as another reader's columns() gave them. They are found by name where
  /// both sides have names, and otherwise by position, unless `columns` says where they are.
  std::vector<Column> model_columns;
  Unlisted unlisted = Unlisted::automatic;
  /// A list of further numeric columns. Those that are no coordinates follow them in each row.
  std::string values;
  /// The column of class labels, by name or number. Empty: none.
  std::string label;
  /// The column of times, by name or number: numbers or ISO 8601 dates. Empty: none.
  std::string time;
  /// Labels that have their numbers already, as another reader's classes() gave them.
  std::vector<std::string> known_classes;
  /// With this, next() gives a chunk of no rows when none has come for so long.
  std::optional<std::chrono::milliseconds> patience;
  /// Once this is set, inputs that cannot be read again end early, but only after every whole row
  /// that has left a pipe.
  const std::atomic<bool>* interrupted = nullptr;
  /// Skips rows with text in a used column, and allows over 5% of the rows to be skipped.
  bool skip_bad_rows = false;
  /// The most threads that parse. 0: one for each core that the process may use.
  int threads = 0;
  /// About how much input makes one Chunk. The default stays within a core's cache.
  std::size_t block_bytes = std::size_t{256} << 10U;

  // How delimited text is written. Each is worked out from the first rows unless it is given.

  /// --delimiter: one character, "tab", or "space" for runs of spaces and tabs.
  std::string delimiter;
  /// --decimal: "." or ",". Once it is given, the other mark may separate thousands.
  std::string decimal;
  /// --header yes|no: whether the first row holds the names of the columns.
  std::optional<bool> header;
  /// --skip-lines N: the lines above the table in each file.
  std::optional<std::int64_t> skip_lines;
};

/// Where an input is.
struct InputFile {
  std::string path;
  std::string object;  ///< within an HDF5 file, if one is named
  std::int64_t bytes = 0;
  bool repeatable = false;  ///< whether it can be read a second time
};

/// No input has a row.
class NoRowsError : public DataError {
 public:
  using DataError::DataError;
};

/// Reads several inputs as one stream of numeric rows, in bounded memory, ahead of the caller.
class TableReader {
 public:
  /// An input is a path, "file.h5:/dataset" or "-" for stdin. Reads enough to settle the columns.
  /// With a split, all its ranks call next() together.
  TableReader(const std::vector<std::string>& inputs, ReadOptions options,
              const ReadSplit& split = {});
  ~TableReader();

  [[nodiscard]] const std::vector<Column>& columns() const;
  /// How many of the first columns() are coordinates, and where among them ReadOptions::values are.
  [[nodiscard]] int coordinates() const;
  [[nodiscard]] const std::vector<int>& value_positions() const;

  /// Whether the time column holds dates, as the first rows tell.
  [[nodiscard]] bool has_dates() const;
  [[nodiscard]] const std::vector<InputFile>& files() const;

  /// Fills `chunk`, reusing its storage, and returns false at the end. Throws DataError on a bad
  /// row, once the rows before it are delivered, and at the end if too many rows were skipped.
  bool next(Chunk& chunk);

  /// The distinct labels so far, in order of appearance; at most max_classes of them.
  [[nodiscard]] const std::vector<std::string>& classes() const;
  /// Whether more labels than that were seen. Their rows have the label -1.
  [[nodiscard]] bool classes_overflowed() const;

  [[nodiscard]] std::int64_t skipped_rows() const;
  /// Says where the first skipped row is and why it was skipped. It is empty until there is one.
  [[nodiscard]] const std::string& first_skip_reason() const;
  /// One line each for the user: the columns chosen, the first skipped rows and why.
  [[nodiscard]] std::vector<std::string> take_notes();
  /// The share of the input that has been delivered; nothing for a pipe.
  [[nodiscard]] std::optional<double> progress() const;
  /// Whether every input can be read a second time.
  [[nodiscard]] bool repeatable() const;

 private:
  class Pipeline;
  std::unique_ptr<Pipeline> pipeline_;
};

}  // namespace shoal::io
