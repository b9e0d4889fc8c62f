#pragma once

#include <shoal/io/dates.hpp>
#include <shoal/io/output_file.hpp>
#include <shoal/io/table_reader.hpp>
#include <shoal/macro_clusters.hpp>
#include <shoal/scaling.hpp>
#include <shoal/stream_model.hpp>
#include <string>
#include <vector>

namespace shoal::io {

/// The span of time that a result covers, and the rows in it that its weights lack.
struct Coverage {
  double from = 0;
  double to = 0;
  std::int64_t missing_points = 0;
};

/// A stream's result, with all that it takes to apply it to new rows.
struct SavedModel {
  std::vector<Column> columns;
  Scaling scaling;
  StreamOptions stream_options;
  PeaksOptions peaks_options;
  std::vector<std::string> classes;  ///< a name for each of micro.classes
  StreamModel micro;
  MacroClusters macro;
  TimeColumn time;
  Coverage coverage;

  /// Throws an Error unless the parts fit each other.
  void validate() const;
};

/// A column's name, or "column_5" if it has none.
[[nodiscard]] std::string column_title(const Column& column);

/// Writes the HDF5 layout of docs/outputs.md. The caller commits `out`; `name` is for messages.
void write_model(const SavedModel& model, const OutputFile& out, const std::string& name);

/// Throws an Error that names the file if it is no model, is damaged or has a newer format.
[[nodiscard]] SavedModel read_model(const std::string& path);

}  // namespace shoal::io
