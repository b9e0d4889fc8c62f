#pragma once

#include <string_view>

#include "read/binary/hdf5_table.hpp"

namespace shoal::io::hdf5 {

/// Reads a variable in the order of its table's rows. The caller must hold a Lock.
class VariableRows {
 public:
  VariableRows(const Handle& file, Variable variable, Shape grid, std::string what);

  /// Returns the dataset, if the variable is stored.
  [[nodiscard]] const Handle& dataset() const { return dataset_; }
  /// Returns the number of values in a row.
  [[nodiscard]] hsize_t width() const { return width_; }
  /// Tells whether the dataset ends before the grid does, as it may in NetCDF.
  [[nodiscard]] bool is_short() const;

  /// Reads rows as values of `type`. A value beyond the dataset's end gets the bytes of `absent`,
  /// which must be as long as the type.
  void read(hsize_t first, hsize_t count, hid_t type, std::string_view absent, char* out) const;

 private:
  struct Box {
    Shape start;
    Shape extent;
  };

  void open_with_cache(const Handle& file);
  /// Returns the axis of a box of rows that a dimension of the dataset follows.
  [[nodiscard]] std::size_t axis_of(std::size_t dimension) const;
  void read_stored(const Box& stored, hid_t type, char* out) const;
  /// Reads a box of the grid, which has one more axis for the values across a row.
  void read_box(const Box& box, hid_t type, std::string_view absent, char* out) const;

  Variable variable_;
  Shape grid_;
  std::string what_;
  Handle dataset_;
  Shape shape_;
  hsize_t width_ = 1;
};

}  // namespace shoal::io::hdf5
