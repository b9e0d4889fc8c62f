#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace shoal::io {

/// Describes a table that has columns of doubles, followed by one column of integer labels.
struct TableShape {
  std::vector<std::string> columns;  ///< the names of the columns of doubles
  std::string label = "label";       ///< the name of the last column, of integers
  std::int64_t rows = 0;             ///< needed in advance, because .npy states it first
  std::string negative_label = {};   ///< if not empty, the CSV text for labels below zero
};

/// Writes a labelled table in chunks, to an OutputFile. The path's ending picks the format: ".npy"
/// is a structured array, ".h5" or ".hdf5" has a dataset for each column, and anything else is CSV.
class TableWriter {
 public:
  /// Up to `threads` threads encode chunks in the background. 0 means one for each usable core.
  TableWriter(const std::string& path, TableShape shape, int threads = 0);
  ~TableWriter();

  /// Appends one row for each label. `values` is row-major. A failure to store them is thrown by a
  /// later call.
  void write(std::span<const double> values, std::span<const int> labels);
  /// Finishes the file and gives it its name. Throws InvalidArgument unless all rows were written.
  void commit();

  class Format;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace shoal::io
