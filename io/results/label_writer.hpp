#pragma once

#include <functional>
#include <shoal/io/csv_writer.hpp>
#include <span>

namespace shoal::io {

/// The labels of consecutive input rows.
struct RowLabels {
  std::span<const int> clusters;          ///< of the rows that were not skipped; -1 for none
  std::span<const std::int64_t> skipped;  ///< the positions of the others, rising from 0
  std::span<const std::uint8_t> outliers;
  std::span<const double> scores;
};

/// Writes `row,cluster`, some further columns and the kept ones for every input row. A row without
/// a cluster gets empty cells for all but its number and the kept columns.
class LabelWriter {
 public:
  enum class Field : std::uint8_t { outlier, score };
  using Output = std::function<void(std::string_view)>;

  /// The rows are numbered on from `rows_before`.
  LabelWriter(Output out, std::vector<Field> fields, const std::vector<std::string>& kept_names,
              std::int64_t rows_before = 0);

  /// Gives the kept cells of the next rows, which must live until those are written. Rows beyond
  /// them get empty cells.
  void keep(std::span<const std::string> cells) { kept_ = cells; }
  void write(const RowLabels& labels);

  /// Returns the number of rows so far that got no cluster.
  [[nodiscard]] std::int64_t unlabelled() const { return unlabelled_; }

 private:
  Output out_;
  std::vector<Field> fields_;
  std::size_t kept_width_;
  std::span<const std::string> kept_;
  CsvWriter csv_;
  std::int64_t rows_;
  std::int64_t unlabelled_ = 0;
};

/// A function that gives a writer all rows, in order.
using LabelSource = std::function<void(LabelWriter&)>;

}  // namespace shoal::io
