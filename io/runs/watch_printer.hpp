#pragma once

#include <atomic>
#include <shoal/io/chunk.hpp>
#include <shoal/labels.hpp>

#include "results/label_writer.hpp"
#include "write/write_behind.hpp"

namespace shoal::io {

/// Prints `row,cluster,score,outlier` and the kept columns on stdout. That takes about as long as
/// the clustering, so another thread does it. A call may throw the IoError of an earlier one.
class WatchPrinter {
 public:
  /// Earlier runs have read `rows_before` rows.
  WatchPrinter(const std::vector<std::string>& kept_names, std::int64_t rows_before,
               const std::atomic<bool>* interrupted);

  void print(const Chunk& chunk, Labels labels);
  /// Waits until all rows are printed.
  void finish();

 private:
  struct Lines {
    Labels labels;
    std::vector<std::int64_t> skipped;
    std::vector<std::string> kept;
  };

  const std::atomic<bool>* interrupted_;
  std::string text_;  ///< that is not yet printed
  LabelWriter writer_;
  WriteBehind<Lines> behind_;
};

}  // namespace shoal::io
