#pragma once

#include "read/binary/hdf5_objects.hpp"

namespace shoal::io::hdf5 {

/// Tells whether all values of a dataset have been stored somewhere. HDF5 reads the others as a
/// fill value, without an error. Throws DataError if a virtual dataset lacks any of its sources'
/// values. The caller must hold a Lock, and must not have the dataset open.
[[nodiscard]] bool is_all_stored(const Handle& file, const std::string& path,
                                 const std::string& what);

/// Tells whether a dataset is virtual, or any of it has been written.
[[nodiscard]] bool has_storage(const Handle& dataset, const std::string& what);

/// Returns the extents of a dataset's chunks, which are empty if it has none.
[[nodiscard]] Shape chunk_of(const Handle& creation, const std::string& what);

/// Returns how many chunks cover an extent.
[[nodiscard]] inline hsize_t chunks_in(hsize_t extent, hsize_t chunk) {
  return extent == 0 || chunk == 0 ? 0 : 1 + (extent - 1) / chunk;
}

}  // namespace shoal::io::hdf5
