#pragma once

#include <deque>

#include "checked_reader.hpp"

namespace shoal::io {

/// The inputs of a run, with a reader for those that this rank reads. All ranks make it together.
class InputSet {
 public:
  enum class Mode : std::uint8_t {
    scattered,  ///< rank 0 reads them all in order, and sends each rank its rows
    split,      ///< all ranks read them in order, each its own blocks
    merged,     ///< they run side by side in time, each on one rank
  };

  struct Plan {
    bool merge_by_time = false;
    bool read_on_one_rank = false;
    int buffer = 0;  ///< the rows of all ranks in one step
  };

  /// Ranks that are given different paths merge them by time.
  InputSet(const std::vector<std::string>& paths, const ReadOptions& options, Plan plan,
           Context context);

  [[nodiscard]] Mode mode() const { return mode_; }
  /// Returns this rank's readers. There is more than one only for merged inputs.
  [[nodiscard]] std::deque<CheckedReader>& own() { return own_; }

  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] int width() const { return static_cast<int>(columns_.size()); }
  [[nodiscard]] bool has_dates() const { return has_dates_; }
  [[nodiscard]] bool repeatable() const { return repeatable_; }
  /// Returns the time that this rank has spent waiting for its readers.
  [[nodiscard]] double seconds() const;

 private:
  void open_side_by_side(std::deque<std::string> paths, ReadOptions options);
  void open_next(std::deque<std::string>& paths, const ReadOptions& options);
  void adopt_columns(int rank);

  Context context_;
  Mode mode_ = Mode::scattered;
  std::deque<CheckedReader> own_;
  std::vector<Column> columns_;
  bool has_dates_ = false;
  bool repeatable_ = true;
};

}  // namespace shoal::io
