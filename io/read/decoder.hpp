#pragma once

// The interface between the table reader and the file formats. A Decoder fetches Blocks of raw rows
// one at a time, and any thread can then decode a Block into a ParsedBlock.

#include <cmath>
#include <exception>
#include <functional>
#include <memory>
#include <shoal/io/column_choice.hpp>
#include <shoal/io/table_reader.hpp>
#include <shoal/limits.hpp>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace shoal::io {

/// An input's layout and automatic columns are decided from its sample, which is its first
/// sample_rows. That of a wide table ends early, at about this size.
inline constexpr std::size_t sample_bytes = 1U << 20U;
/// Only this many skipped rows are reported one by one.
inline constexpr std::size_t reported_rows = 5;
/// A date may span this many columns, from its year to its seconds.
inline constexpr std::size_t max_time_columns = 6;

/// Tells whether a value is within the range of coordinates, which NaN is not.
[[nodiscard]] inline bool is_coordinate(double value) { return std::abs(value) <= max_coordinate; }

/// The columns of one input. Within the reader they count from 0.
struct FileSchema {
  std::string input;               ///< the input's name in messages
  std::vector<std::string> names;  ///< by column; empty for a column without a name

  [[nodiscard]] int width() const { return static_cast<int>(names.size()); }
  [[nodiscard]] bool named() const;
  /// Names a column for a message, as in `3 "depth"` or `3`.
  [[nodiscard]] std::string title(int column) const;
  [[nodiscard]] std::string titles(const std::vector<int>& columns) const;
  /// Returns the items of that list.
  [[nodiscard]] std::vector<std::string> title_runs(const std::vector<int>& columns) const;
};

/// Throws DataError if `input` has more than max_columns.
void require_column_limit(const std::string& input, std::uint64_t columns);

/// Summarises what the sample holds in one column.
struct ColumnProfile {
  bool numeric = false;
  std::vector<double> numbers;
  int missing = 0;
  int words = 0;  ///< the cells with other text
};

/// Says which columns of an input are read, and for what. An index of -1 means none.
struct Selection {
  std::vector<int> columns;  ///< the coordinates, then any other value columns, then the weight
  int label = -1;
  int coordinates = 0;      ///< how many of `columns` are coordinates
  std::vector<int> values;  ///< positions in `columns`
  int time = -1;
  bool dates = false;           ///< whether the times are dates
  std::string time_format;      ///< that of dates in text, as DateParser takes it
  std::vector<int> time_parts;  ///< the columns that continue a date, such as its time of day
  bool is_for_model = false;    ///< whether a model prescribes the coordinates
  std::vector<int> kept;
  bool limits_values = false;  ///< as in ReadOptions

  /// Returns `time` and `time_parts`.
  [[nodiscard]] std::vector<int> time_columns() const;
  /// Returns the columns that a decoder turns into numbers: `columns`, and then the time.
  [[nodiscard]] std::vector<int> decoded() const;
};

/// A range of bytes of a text file that is split among ranks. It stands for the records that begin
/// in it.
struct FileSlice {
  std::int64_t begin = 0;
  std::int64_t end = 0;   ///< 0 for no slice
  std::int64_t line = 0;  ///< the line of the record at `begin`; 0 if none is known to begin there
};

/// Says where the records of a slice turned out to lie.
struct SliceExtent {
  std::int64_t begin = -1;
  std::int64_t end = 0;
  std::int64_t lines = 0;
};

/// Whole rows as the input stores them.
struct Block {
  std::string bytes;
  std::vector<std::string> labels;  ///< used if the format keeps text apart from its rows
  std::vector<std::string> dates;   ///< likewise
  std::vector<std::vector<std::string>> kept;  ///< likewise, for each kept column
  std::int64_t first = 0;                      ///< the line or row where the block starts, from 1
  std::int64_t rows = 0;                       ///< set only by binary formats
  FileSlice slice;                             ///< if set, decode() reads the bytes itself
  bool ends_in_line = false;  ///< whether the reader had to add the last line break
};

/// Numbers labels in order of appearance.
class Classes {
 public:
  /// Returns the number of a name. A new name gets -1 once there are `most` names.
  int index(std::string_view name, std::size_t most = std::string::npos);
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  std::unordered_map<std::string, int, Hash, std::equal_to<>> indices_;
  std::vector<std::string> names_;
  int last_ = -1;
};

class Decoder;

/// A decoded block. Its labels index its own classes.
struct ParsedBlock {
  Chunk chunk;
  Classes classes;
  /// This tells for each skipped row whether it is spared from the limit on skipped rows, because
  /// it is empty or holds totals, or --missing lists its value.
  std::vector<bool> excused;
  /// Of the other skipped rows, `gap_rows` lack nothing but coordinates. `gaps` is empty, or counts
  /// for each coordinate how many of those rows lack it, and how many have a number of --missing.
  std::int64_t gap_rows = 0;
  std::vector<std::int64_t> gaps;
  std::int64_t listed_rows =
      0;  ///< skipped for a number of --missing; only their owner counts them
  std::vector<std::string> reasons;  ///< where and why, for the first skipped rows
  std::string first_comment;         ///< where the first line that was taken as a comment is
  std::vector<std::string> notes;
  std::exception_ptr error;  ///< what ends the stream after these rows
  double progress = 0;
  FileSlice asked;  ///< the slice that was to be read, if any
  SliceExtent found;
  std::shared_ptr<const Decoder> decoder;  ///< kept for a slice, which may need decoding again

  /// Empties everything but chunk.values, whose size spares the next decoder from filling it with
  /// zeros.
  void reset();
  void add_label(std::string_view text);
  /// Moves the last of each decoded row's `width` values to chunk.times.
  void extract_times(std::size_t width);
  /// Counts the next input row as skipped. `reason` is called only if it will be reported.
  void skip(const std::function<std::string()>& reason, bool is_excused = false);
};

/// One open input.
class Decoder {
 public:
  virtual ~Decoder() = default;

  /// Returns a profile of each column. It may be called only before select().
  [[nodiscard]] virtual std::vector<ColumnProfile> profile() = 0;
  /// Tells whether a column holds dates, by its type or its first rows. It may be called only
  /// before select().
  [[nodiscard]] virtual bool holds_dates(int /*column*/) { return false; }
  /// Sets `dates` and `time_format` in a selection that has a time, before select(). `given` is the
  /// normal form of --time-format. Unless this `is_first` among the inputs, the selection comes
  /// with what the first one settled. By default, holds_dates() decides.
  virtual void settle_times(Selection& selection, const std::string& given, bool is_first);
  /// Sets the columns to decode. It must be called once, before fetch().
  virtual void select(const Selection& selection) = 0;
  /// Reads the next block, or returns false at the end. Only one thread may call it at a time.
  virtual bool fetch(Block& block) = 0;
  /// Prepares a plain file of `bytes` bytes to be read by several ranks, with blocks cut as
  /// ReadSplit::share_rows says. It must follow select().
  virtual void split(std::int64_t bytes, std::int64_t share_rows) = 0;
  /// Skips the next block, which another rank reads, or returns false at the end. It needs split().
  virtual bool pass() = 0;
  /// Returns the share of the input that has been fetched.
  [[nodiscard]] virtual double progress() const = 0;
  /// Decodes a block. Any number of threads may call it at once, even during fetch().
  virtual void decode(const Block& block, ParsedBlock& parsed) const = 0;

  FileSchema schema;
  std::vector<int> empty_columns;  ///< those that were left out for the gaps in their first rows
  std::vector<std::string> notes;  ///< what the user should know of how the input is read
};

}  // namespace shoal::io
