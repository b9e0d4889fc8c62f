#pragma once

#include <atomic>
#include <memory>

#include "read/decoder.hpp"
#include "read/missing_values.hpp"

namespace shoal::io {

/// Finds the file, and any HDF5 object, that a name refers to. Throws IoError unless the file
/// exists.
[[nodiscard]] InputFile locate(const std::string& name);

/// Presents several inputs as one sequence of blocks with the same columns. It opens them one at a
/// time, and detects each one's format from its first bytes.
class Inputs {
 public:
  /// Checks that all exist, and opens the first that has rows. Setting `stop` ends any wait.
  Inputs(const std::vector<std::string>& names, const ReadOptions& options, ReadSplit split,
         const std::atomic<bool>& stop);

  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  /// These two describe the first input that has rows.
  [[nodiscard]] const FileSchema& schema() const { return first_schema_; }
  [[nodiscard]] const Selection& selection() const { return first_selection_; }
  [[nodiscard]] const std::vector<InputFile>& files() const { return inputs_; }
  [[nodiscard]] bool repeatable() const { return repeatable_; }
  /// Returns the name by which messages refer to all the inputs together.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::vector<std::string> take_notes();
  /// Returns a warning about the first rows, or an empty string.
  [[nodiscard]] const std::string& warning() const { return warning_; }

  /// Reads this rank's next block, and returns the decoder that decodes it, or null at the end.
  std::shared_ptr<const Decoder> fetch(Block& block);
  /// Returns the index of the input that the last block came from.
  [[nodiscard]] std::size_t current() const { return opened_ - 1; }
  [[nodiscard]] double progress() const;
  /// Acts as an interruption does. Any thread may call it.
  void end_early() { ends_early_ = true; }

 private:
  [[nodiscard]] std::unique_ptr<Decoder> open(const InputFile& input,
                                              const ReadOptions& options) const;
  /// Throws DataError if a column that was left out for its first rows is filled further on.
  void check_empty_columns();
  /// Moves on to the next input that has rows.
  bool advance();
  [[nodiscard]] bool is_interrupted() const;
  void select(Selection& selection, bool is_first);

  const ReadOptions& options_;
  MissingValues missing_;
  std::string time_format_;  ///< the normal form of --time-format
  ReadSplit split_;
  int turn_ = 0;  ///< the rank whose block is next
  const std::atomic<bool>& stop_;
  std::atomic<bool> ends_early_ = false;
  std::vector<InputFile> inputs_;
  std::string name_;
  bool repeatable_ = true;
  double total_bytes_ = 0;
  double opened_bytes_ = 0;
  std::size_t opened_ = 0;
  std::shared_ptr<Decoder> decoder_;
  FileSchema first_schema_;
  Selection first_selection_;
  std::vector<Column> columns_;
  std::vector<std::string> notes_;
  std::string warning_;
};

}  // namespace shoal::io
