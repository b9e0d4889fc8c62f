# Tables and results in files. It does not use Kokkos.
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

add_library(shoal_io
  cores.cpp
  dates.cpp
  hdf5.cpp
  read/automatic_columns.cpp
  read/binary/binary_source.cpp
  read/binary/element.cpp
  read/binary/hdf5_source.cpp
  read/binary/hdf5_table.cpp
  read/binary/npy_header.cpp
  read/binary/npy_source.cpp
  read/byte_stream.cpp
  read/chunk.cpp
  read/columns.cpp
  read/inputs.cpp
  read/read_ahead.cpp
  read/read_split.cpp
  read/source.cpp
  read/table_reader.cpp
  read/text/arff.cpp
  read/text/decimal_mark.cpp
  read/text/delimiter.cpp
  read/text/fault.cpp
  read/text/header.cpp
  read/text/header_doubts.cpp
  read/text/numbers.cpp
  read/text/row_parser.cpp
  read/text/sample.cpp
  read/text/scanner.cpp
  read/text/slices.cpp
  read/text/text_source.cpp
  read/turns.cpp
  write/csv_writer.cpp
  write/output_file.cpp
  write/table_writer.cpp)
target_include_directories(shoal_io
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(shoal_io PUBLIC shoal_data HDF5::HDF5 PRIVATE Threads::Threads ZLIB::ZLIB)

add_subdirectory(results)
add_subdirectory(report)
