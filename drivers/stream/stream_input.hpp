#pragma once

#include <deque>

#include "support/input.hpp"

namespace shoal::cli {

/// The inputs of a stream, and which of them each rank reads.
class StreamInput {
 public:
  enum class Mode : std::uint8_t {
    dealt,   ///< rank 0 reads them all, in order
    split,   ///< all ranks read them in order, each its own blocks
    merged,  ///< they run side by side in time, each on one rank
  };

  struct Plan {
    bool merge_by_time = false;
    bool read_on_one_rank = false;
    int buffer = 0;
  };

  /// Ranks that are given different paths merge them by time.
  StreamInput(const std::vector<std::string>& paths, const io::ReadOptions& options, Plan plan,
              Console& console);

  [[nodiscard]] Mode mode() const { return mode_; }
  /// What this rank reads. Only merged inputs are more than one.
  [[nodiscard]] std::deque<Input>& own() { return own_; }

  [[nodiscard]] const std::vector<io::Column>& columns() const { return columns_; }
  [[nodiscard]] int width() const { return static_cast<int>(columns_.size()); }
  [[nodiscard]] bool has_dates() const { return has_dates_; }
  [[nodiscard]] bool repeatable() const { return repeatable_; }
  /// The time that this rank has spent waiting for its readers.
  [[nodiscard]] double seconds() const;

 private:
  void open_side_by_side(std::deque<std::string> paths, io::ReadOptions options, Console& console);
  void open_next(std::deque<std::string>& paths, const io::ReadOptions& options, Console& console);
  void adopt_columns(int rank);

  Mode mode_ = Mode::dealt;
  std::deque<Input> own_;
  std::vector<io::Column> columns_;
  bool has_dates_ = false;
  bool repeatable_ = true;
};

}  // namespace shoal::cli
