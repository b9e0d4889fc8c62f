#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace shoal::io {

struct TableShape {
  std::vector<std::string> columns;  ///< the names of the columns of doubles
  std::string label = "label";       ///< the name of the last column, of integers
  std::int64_t rows = 0;             ///< known ahead, because .npy states it first
  std::string negative_label = {};   ///< unless empty, what CSV has for labels below zero
};

/// Writes a labelled table in chunks, to an OutputFile. The path's ending picks the format: ".npy"
/// is a structured array, ".h5" or ".hdf5" has a dataset for each column, and anything else is CSV.
class TableWriter {
 public:
  /// `threads` encode chunks at once, behind the caller; 0 is for all usable cores.
  TableWriter(const std::string& path, TableShape shape, int threads = 0);
  ~TableWriter();

  /// Appends one row for each label. `values` is row-major. A failure to store them is thrown by a
  /// later call.
  void write(std::span<const double> values, std::span<const int> labels);
  /// Throws InvalidArgument unless all rows were written.
  void commit();

  class Format;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace shoal::io
