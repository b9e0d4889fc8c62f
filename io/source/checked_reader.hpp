#pragma once

#include <shoal/io/table_reader.hpp>
#include <shoal/row_rules.hpp>

#include "sorted_rows.hpp"

namespace shoal::io {

/// A TableReader that also applies RowRules, sorts by time, passes its notes and its
/// progress on to the caller's Diagnostics, and measures how long its caller waits.
class CheckedReader {
 public:
  /// The ranks of `split` share the reading, whatever ranks the context has.
  CheckedReader(std::vector<std::string> paths, ReadOptions options, Context context,
                ReadSplit split = {});

  [[nodiscard]] const TableReader& reader() const { return *reader_; }
  [[nodiscard]] int columns() const { return static_cast<int>(reader_->columns().size()); }
  /// Returns the ranks that share the reading, and make every call together.
  [[nodiscard]] const HostCommunicator& ranks() const { return split_.ranks; }
  [[nodiscard]] bool owns(const Chunk& chunk) const { return chunk.owner == ranks().rank(); }
  /// Tells whether the run was interrupted. Those ranks all learn of it at the same chunk.
  [[nodiscard]] bool is_interrupted() const;

  [[nodiscard]] bool is_sorted() const { return options_.sort_by_time; }
  /// Ends a pipe after the rows that have been read from it, as an interruption does.
  void end_early() { reader_->end_early(); }

  /// Keeps an input that is one of several from reporting progress.
  void hide_progress() { shows_progress_ = false; }
  /// Has it skip or refuse the rows that break these rules.
  void expect(const RowRules& rules) { rules_ = rules; }

  /// Returns the next rows, which stay valid until the next call, or null at the end. A bad row
  /// throws once the rows before it are delivered, and again at each later call.
  [[nodiscard]] Chunk* next();
  /// Starts again from the first row.
  void restart();

  /// Returns the number of input rows so far, skipped ones included.
  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::int64_t skipped_rows() const { return reader_->skipped_rows() + faulty_; }
  /// Returns the time spent waiting for the reader.
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  /// Reads the next rows into `chunk_` as the inputs have them, and returns false at the end.
  bool read();
  void filter_rows();
  /// Returns a note for the user, or an empty text.
  std::string skip_faulty_rows();

  std::vector<std::string> paths_;
  ReadOptions options_;
  ReadSplit split_;
  Context context_;
  bool shows_progress_ = true;
  bool interrupted_ = false;
  std::optional<TableReader> reader_;
  RowRules rules_;
  std::optional<SortedRows> sorted_;
  Chunk chunk_;
  std::string failure_;
  std::int64_t rows_ = 0;
  std::int64_t faulty_ = 0;
  double seconds_ = 0;
};

}  // namespace shoal::io
