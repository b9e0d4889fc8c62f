# Tables and results in files. It does not use Kokkos.
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

add_library(shoal_io
  hdf5.cpp
  text.cpp
  write/csv_writer.cpp
  write/output_file.cpp
  write/table_writer.cpp)
target_include_directories(shoal_io
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(shoal_io PUBLIC shoal_data HDF5::HDF5 PRIVATE Threads::Threads ZLIB::ZLIB)

add_subdirectory(results)
