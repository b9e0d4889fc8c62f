#pragma once

#include <cmath>
#include <exception>
#include <functional>
#include <memory>
#include <shoal/io/table_reader.hpp>
#include <shoal/limits.hpp>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace shoal::io {

/// The rows, or lines of text, from which an input's layout and automatic columns are settled.
inline constexpr int sample_rows = 1000;
/// A wide table's sample ends early, at about this size.
inline constexpr std::size_t sample_bytes = 1U << 20U;
/// The skipped rows that are reported one by one.
inline constexpr std::size_t reported_rows = 5;

/// False for NaN too.
[[nodiscard]] inline bool is_coordinate(double value) { return std::abs(value) <= max_coordinate; }

/// The columns of one input. Within the reader they count from 0.
struct Schema {
  std::string input;               ///< as messages name it
  std::vector<std::string> names;  ///< one a column; empty where it has none

  [[nodiscard]] int width() const { return static_cast<int>(names.size()); }
  [[nodiscard]] bool named() const;
  /// As messages name a column: `3 "depth"`, or `3`.
  [[nodiscard]] std::string title(int column) const;
  [[nodiscard]] std::string titles(const std::vector<int>& columns) const;
};

/// Throws DataError if `input` has more than max_columns.
void require_column_limit(const std::string& input, std::uint64_t columns);

/// What the sample holds in one column.
struct Profile {
  bool numeric = false;
  std::vector<double> numbers;
  int missing = 0;
};

struct Selection {
  std::vector<int> columns;
  int label = -1;
  int coordinates = 0;
  std::vector<int> values;  ///< positions in `columns`
  int time = -1;
  bool dates = false;  ///< whether the times are dates

  /// The columns that a decoder turns into numbers: `columns`, then the time.
  [[nodiscard]] std::vector<int> decoded() const;
};

/// Bytes of a text file that is split among ranks. They stand for the records that begin in them.
struct Slice {
  std::int64_t begin = 0;
  std::int64_t end = 0;   ///< 0 for no slice
  std::int64_t line = 0;  ///< that of the record at `begin`; 0 if none is known to begin there
};

/// Where the records of a slice lie.
struct Found {
  std::int64_t begin = -1;
  std::int64_t end = 0;
  std::int64_t lines = 0;
};

/// Whole rows as the input stores them.
struct Block {
  std::string bytes;
  std::vector<std::string> labels;  ///< of a format that keeps text apart from its rows
  std::vector<std::string> dates;   ///< likewise
  std::int64_t first = 0;           ///< the line or row where the block starts, from 1
  std::int64_t rows = 0;            ///< of a binary format
  Slice slice;                      ///< in place of the rest, for decode() to read
};

/// Numbers labels in order of appearance.
class Classes {
 public:
  /// -1 for a new name once there are `most`.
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

class Source;

/// A decoded block. Its labels index its own classes.
struct ParsedBlock {
  Chunk chunk;
  Classes classes;
  /// For each skipped row, whether all its cells are empty, so that no data is lost with it.
  std::vector<bool> empty;
  std::vector<std::string> reasons;  ///< where and why, for the first skipped rows
  std::string first_comment;         ///< where the first line that was taken as a comment is
  std::vector<std::string> notes;
  std::exception_ptr error;  ///< what ends the stream after these rows
  double progress = 0;
  Slice asked;
  Found found;
  std::shared_ptr<const Source> source;  ///< of a slice, which may have to be decoded again

  /// Empties all but chunk.values, whose size spares the next decoder from filling it with zeros.
  void reset();
  void add_label(std::string_view text);
  /// Moves the last of each decoded row's `width` values to chunk.times.
  void extract_times(std::size_t width);
  /// Counts the next input row as skipped. `reason` is called only if it will be reported.
  void skip(const std::function<std::string()>& reason, bool is_empty = false);
};

/// One open input.
class Source {
 public:
  virtual ~Source() = default;

  /// One for each column. Only before select().
  [[nodiscard]] virtual std::vector<Profile> profile() = 0;
  /// Whether a column holds dates, by its type or its first rows. Only before select().
  [[nodiscard]] virtual bool holds_dates(int column) = 0;
  /// Once, before fetch().
  virtual void select(const Selection& selection) = 0;
  /// Reads the next block, or returns false at the end. One thread at a time.
  virtual bool fetch(Block& block) = 0;
  /// After select(), for a plain file of that size: cuts blocks as ReadSplit::share_rows says.
  virtual void split(std::int64_t bytes, std::int64_t share_rows) = 0;
  /// After split(): as fetch(), but leaves the block unread.
  virtual bool pass() = 0;
  /// The share of the input that has been fetched.
  [[nodiscard]] virtual double progress() const = 0;
  /// Any number of threads at once, also during fetch().
  virtual void decode(const Block& block, ParsedBlock& batch) const = 0;

  Schema schema;
  std::vector<std::string> notes;  ///< what the user should know of how the input is read
};

}  // namespace shoal::io
