target_sources(shoal_io PRIVATE
  binary_decoder.cpp
  element.cpp
  hdf5_decoder.cpp
  hdf5_table.cpp
  npy_decoder.cpp
  npy_header.cpp)
