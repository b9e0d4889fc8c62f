target_sources(shoal_io PRIVATE
  binary_decoder.cpp
  coding.cpp
  element.cpp
  hdf5_coding.cpp
  hdf5_decoder.cpp
  hdf5_filters.cpp
  hdf5_input.cpp
  hdf5_objects.cpp
  hdf5_rows.cpp
  hdf5_storage.cpp
  hdf5_table.cpp
  netcdf_group.cpp
  netcdf_table.cpp
  npy_decoder.cpp
  npy_header.cpp)
