#pragma once

// Finds what the stored numbers of a dataset stand for. The caller must hold an hdf5::Lock.

#include "read/binary/coding.hpp"
#include "read/binary/hdf5_objects.hpp"

namespace shoal::io::hdf5 {

/// Reads the attributes of the CF conventions as xarray does: _FillValue, missing_value, _Unsigned,
/// scale_factor, add_offset, units and calendar.
[[nodiscard]] Coding read_coding(const Handle& dataset, const std::string& what);

/// Returns the unit in seconds if pandas keeps dates in a field of a table, and otherwise 0.
[[nodiscard]] double pandas_tick(const Handle& table, const std::string& field,
                                 const std::string& what);

/// Returns the number that HDF5 gives for a value that was never written, if the writer chose one.
[[nodiscard]] std::optional<double> fill_value_of(const Handle& dataset, const std::string& what);

/// Tells whether HDF5 gives any defined value in place of one that was never written.
[[nodiscard]] bool is_filled(const Handle& dataset, const std::string& what);

}  // namespace shoal::io::hdf5
