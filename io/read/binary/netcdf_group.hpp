#pragma once

// Reads the dimensions and variables of NetCDF-4 from the HDF5 datasets that stand for them.

#include "read/binary/hdf5_objects.hpp"

namespace shoal::io::hdf5 {

struct NetcdfDimension {
  std::string path;
  hsize_t length = 0;
};

struct NetcdfVariable {
  std::string name;
  std::string path;
  std::vector<int> dimensions;  ///< without the one that counts the characters of a string
  bool is_characters = false;   ///< whether it has such a dimension, which is then its last
  bool is_text = false;
  bool is_axis = false;  ///< whether it holds the coordinates along its one dimension
  std::vector<std::string> coordinates;  ///< the variables that it names as its coordinates
  std::vector<std::string> bounds;       ///< those that it names as the edges of its cells
};

struct NetcdfGroup {
  std::vector<NetcdfDimension> dimensions;
  /// These include the axes that the group inherits.
  std::vector<NetcdfVariable> variables;
};

/// Returns no dimensions if the group is not NetCDF. The caller must hold a Lock.
[[nodiscard]] NetcdfGroup read_netcdf_group(const Handle& file, const std::string& path,
                                            const std::string& what);

}  // namespace shoal::io::hdf5
