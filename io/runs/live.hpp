#pragma once

#include <atomic>
#include <deque>
#include <shoal/io/chunk.hpp>
#include <string>

namespace shoal::io {

/// Tells when the rows of a slow pipe have waited long enough for their buffer to fill. Only time
/// spent waiting for input counts, so a pipe that keeps up gives the same result as a file.
class FlushTimer {
 public:
  FlushTimer(int buffer, double patience) : buffer_(buffer), patience_(patience) {}

  /// Call it after each chunk of `rows` rows. `waited` is how long the run has waited in all.
  [[nodiscard]] bool is_due(std::int64_t rows, double waited);

 private:
  int buffer_;
  double patience_;
  bool unflushed_ = false;
  std::int64_t rows_ = 0;  ///< since `mark_`
  double mark_ = 0;
};

/// Writes to stdout. Throws IoError if that is closed, or if the run has been interrupted and
/// nobody reads it.
void write_to_stdout(std::string_view text, const std::atomic<bool>* interrupted);

/// Prints `row,micro_cluster,absorbed` on stdout for every input row, in order.
class RowPrinter {
 public:
  /// Earlier runs read `input_rows`, and gave `stream_rows` of them to the stream.
  RowPrinter(std::int64_t input_rows, std::int64_t stream_rows,
             const std::atomic<bool>* interrupted);

  /// Call it before the stream gets the chunk.
  void expect(const Chunk& chunk);
  /// Takes what a RowSink::Observer is given. It prints nothing, and so cannot fail.
  void place(std::int64_t first_row, std::span<const std::int64_t> ids,
             std::span<const std::uint8_t> absorbed);
  /// Prints the rows that are settled, by write_to_stdout().
  void print();

 private:
  const std::atomic<bool>* interrupted_;
  std::string text_ = "row,micro_cluster,absorbed\n";
  std::int64_t earlier_rows_;  ///< of the stream
  std::int64_t expected_;      ///< input rows
  std::int64_t printed_;
  std::deque<std::int64_t> skipped_;
  std::deque<std::pair<std::int64_t, bool>> placed_;
};

}  // namespace shoal::io
