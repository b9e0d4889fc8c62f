#pragma once

#include <shoal/clever_model.hpp>
#include <shoal/io/csv_writer.hpp>
#include <shoal/io/table_reader.hpp>
#include <shoal/scaling.hpp>
#include <span>

namespace shoal::io {

/// CLEVER's result, with all that it takes to label new rows and to resume the search.
struct SavedRegions {
  std::vector<Column> columns;  ///< none, if the distances were given
  std::vector<Column> values;
  std::vector<std::string> classes;
  /// As the user wrote them: the lists of columns and values, the label, and the matrix's path.
  std::string column_list, value_list, label, distances;
  Scaling scaling;
  /// "euclidean", "manhattan", "haversine" or "given".
  std::string metric;
  std::string fitness;
  RewardOptions reward;
  CleverOptions options;

  CleverModel model;
  std::vector<std::string> statistic_names;
  /// For each region: its representative's row in the input, from 1, and its point as clustered.
  std::vector<std::int64_t> input_rows;
  std::vector<double> points;

  /// Whether the points are plain latitudes and longitudes, in that order, and distances are in km.
  /// With more columns or a scaling, a place is a unit vector among Euclidean coordinates.
  [[nodiscard]] bool on_globe() const {
    return scaling.sphere && columns.size() == 2 && scaling.method == Normalization::none;
  }
  [[nodiscard]] int dims() const { return on_globe() ? 2 : scaling.dims(); }
  [[nodiscard]] std::int64_t objects() const;
  /// The text of the statistic "class". It is empty for a region without labels.
  [[nodiscard]] std::string class_name(double statistic) const;
  /// "converged", "iteration limit" or "interrupted".
  [[nodiscard]] std::string ending() const;
  /// The regions' numbers, by falling reward.
  [[nodiscard]] std::vector<int> ranking() const;

  /// Throws an Error unless the parts fit each other.
  void validate() const;
};

/// Writes the HDF5 layout of docs/clever.md. The caller commits `out`; `name` is for messages.
void write_model(const SavedRegions& saved, const OutputFile& out, const std::string& name);
[[nodiscard]] SavedRegions read_regions(const std::string& path);

/// The regions of consecutive input rows.
struct RowLabels {
  std::span<const int> regions;           ///< of the rows that were kept
  std::span<const std::int64_t> skipped;  ///< the others' positions, rising from 0
};

/// Writes `row,cluster` for every input row.
class LabelWriter {
 public:
  explicit LabelWriter(OutputFile& out);
  void write(const RowLabels& labels);

 private:
  CsvWriter csv_;
  std::int64_t rows_ = 0;
};

/// Gives a writer all rows, in order.
using LabelSource = std::function<void(LabelWriter&)>;

}  // namespace shoal::io
