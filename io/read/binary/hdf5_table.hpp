#pragma once

// Finds the datasets that make up a table in an HDF5 file, and how they lie in it.

#include <optional>

#include "read/binary/hdf5_objects.hpp"

namespace shoal::io::hdf5 {

/// A dataset that holds one or more columns of a table.
struct Variable {
  /// Marks a dimension that runs along a row.
  static constexpr int across = -1;

  std::string name;  ///< empty if it is the whole table
  /// This is empty for a variable that is not stored, and gives the position along its one axis.
  std::string path;
  /// For each dimension of the dataset, this holds an axis of the grid, or `across`. The values
  /// repeat along the grid's other axes.
  std::vector<int> axes;
  bool is_characters = false;  ///< whether the values across a row spell one string
};

/// A table has a row for each point of a grid, whose last axis changes fastest. Except in NetCDF,
/// the grid has one axis.
struct Table {
  Shape grid;
  std::vector<Variable> variables;
  bool is_netcdf = false;
  std::vector<std::string> notes;
};

/// Finds the table at `object`, which is a dataset or a group. A group with just one member stands
/// for that member. Error messages name the file as `input`. The caller must hold a Lock.
[[nodiscard]] Table find_table(const Handle& file, std::string object, const std::string& input);

/// Does the same if `group` is NetCDF-4. The table holds the variables `names` with their
/// coordinates, or all variables if there are no names.
[[nodiscard]] std::optional<Table> find_netcdf_table(const Handle& file, const std::string& group,
                                                     const std::vector<std::string>& names,
                                                     const std::string& input);

}  // namespace shoal::io::hdf5
