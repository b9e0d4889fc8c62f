#pragma once

// Finds the datasets that make up a table in an HDF5 file, and checks their shapes.

#include <shoal/io/detail/hdf5.hpp>
#include <vector>

namespace shoal::io {

/// A dataset that holds one or more columns of a table.
struct Hdf5Dataset {
  std::string name;  ///< empty if it is the whole table
  hdf5::Handle handle;
  std::vector<hsize_t> shape;  ///< one extent or two
};

/// Opens the dataset at `object`, or those of the group there, which must be equally long. A group
/// with just one member stands for that member. Error messages name the file as `input`. The caller
/// must hold an hdf5::Lock.
[[nodiscard]] std::vector<Hdf5Dataset> open_datasets(const hdf5::Handle& file, std::string object,
                                                     const std::string& input);

}  // namespace shoal::io
