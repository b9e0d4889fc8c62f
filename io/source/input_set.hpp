#pragma once

#include <deque>

#include "checked_reader.hpp"

namespace shoal::io {

/// Opens the inputs of a run, and holds the readers of those that this rank reads. All ranks
/// construct it together.
class InputSet {
 public:
  enum class Mode : std::uint8_t {
    scattered,  ///< rank 0 reads all inputs in order, and sends each rank its rows
    split,      ///< all ranks read the inputs in order, each its own blocks
    merged,     ///< each input is read by one rank, and the rows are merged by time
  };

  struct Plan {
    bool merge_by_time = false;
    bool read_on_one_rank = false;
    int buffer = 0;  ///< the number of rows in one step, over all ranks
  };

  /// If the ranks are given different paths, their inputs are merged by time.
  InputSet(const std::vector<std::string>& paths, const ReadOptions& options, Plan plan,
           Context context);

  [[nodiscard]] Mode mode() const { return mode_; }
  /// Returns this rank's readers. There is more than one only for merged inputs.
  [[nodiscard]] std::deque<CheckedReader>& own() { return own_; }

  /// Returns the paths that this rank reads, where only rank 0 counts if the ranks share them.
  [[nodiscard]] const std::vector<std::string>& own_paths() const { return own_paths_; }

  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] std::vector<Column> without_weight() const {
    return {columns_.begin(), columns_.end() - (is_weighted_ ? 1 : 0)};
  }
  [[nodiscard]] int width() const { return static_cast<int>(columns_.size()); }
  [[nodiscard]] bool has_dates() const { return has_dates_; }
  [[nodiscard]] const std::string& time_format() const { return time_format_; }
  [[nodiscard]] bool repeatable() const { return repeatable_; }
  /// Returns the time that this rank has spent waiting for its readers.
  [[nodiscard]] double seconds() const;

 private:
  void open_side_by_side(std::deque<std::string> paths, ReadOptions options);
  void open_next(std::deque<std::string>& paths, const ReadOptions& options);
  /// Gives all ranks the columns that the first reader of `rank` has found.
  void adopt_columns(int rank);

  Context context_;
  bool is_weighted_;
  Mode mode_ = Mode::scattered;
  std::deque<CheckedReader> own_;
  std::vector<std::string> own_paths_;
  std::vector<Column> columns_;
  std::string time_format_;
  bool has_dates_ = false;
  bool repeatable_ = true;
};

}  // namespace shoal::io
