#pragma once

#include <functional>
#include <shoal/io/csv_writer.hpp>
#include <span>

namespace shoal::io {

/// The labels of consecutive input rows.
struct RowLabels {
  std::span<const int> clusters;          ///< of the rows that were kept; -1 for none
  std::span<const std::int64_t> skipped;  ///< the positions of the others, rising from 0
  std::span<const std::uint8_t> outliers;
};

/// Writes `row,cluster` or `row,cluster,outlier` for every input row. A row without a cluster gets
/// empty cells.
class LabelWriter {
 public:
  LabelWriter(OutputFile& out, bool with_outliers);

  void write(const RowLabels& labels);

  /// Returns the number of rows so far that got no cluster.
  [[nodiscard]] std::int64_t unlabelled() const { return unlabelled_; }

 private:
  OutputFile* out_;
  bool with_outliers_;
  CsvWriter csv_;
  std::int64_t rows_ = 0;
  std::int64_t unlabelled_ = 0;
};

/// A function that gives a writer all rows, in order.
using LabelSource = std::function<void(LabelWriter&)>;

}  // namespace shoal::io
