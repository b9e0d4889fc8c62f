#pragma once

// The filters that compress the chunks of HDF5 datasets. The caller must hold an hdf5::Lock.

#include "read/binary/hdf5_objects.hpp"

namespace shoal::io::hdf5 {

/// Lets HDF5 read LZF, the filter that only h5py brings with it.
void add_lzf_filter(const std::string& what);

/// Throws DataError, with a remedy, if a dataset has a filter that HDF5 lacks.
void require_filters(const Handle& dataset, const std::string& what);

}  // namespace shoal::io::hdf5
