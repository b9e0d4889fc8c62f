# Tables and results in files. It does not use Kokkos.
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

add_library(shoal_io
  cores.cpp
  dates.cpp
  hdf5.cpp
  read/automatic_columns.cpp
  read/binary/binary_decoder.cpp
  read/binary/element.cpp
  read/binary/hdf5_decoder.cpp
  read/binary/hdf5_table.cpp
  read/binary/npy_header.cpp
  read/binary/npy_decoder.cpp
  read/byte_stream.cpp
  read/chunk.cpp
  read/columns.cpp
  read/inputs.cpp
  read/read_ahead.cpp
  read/read_split.cpp
  read/decoder.cpp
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
  read/text/text_decoder.cpp
  read/turns.cpp
  write/csv_writer.cpp
  write/output_file.cpp
  write/output_guards.cpp
  write/table_writer.cpp)
target_include_directories(shoal_io
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(shoal_io PUBLIC shoal_data HDF5::HDF5 PRIVATE Threads::Threads ZLIB::ZLIB)

find_package(nlohmann_json 3.10 REQUIRED)

add_library(shoal_results
  results/archive.cpp
  results/cluster_tables.cpp
  results/count_advice.cpp
  results/label_relay.cpp
  results/label_writer.cpp
  results/region_model_file.cpp
  results/region_reports.cpp
  results/result_folder.cpp
  results/results.cpp
  results/stream_model_file.cpp
  results/summary.cpp
  runs/assign_run.cpp
  runs/live.cpp
  runs/region_run.cpp
  runs/stream_feed.cpp
  runs/stream_run.cpp
  source/checked_reader.cpp
  source/first_pass.cpp
  source/guard_replay.cpp
  source/guarded_input.cpp
  source/input_set.cpp
  source/merged_source.cpp
  source/read_objects.cpp
  source/row_cache.cpp
  source/row_source.cpp
  store/folder_lock.cpp
  store/snapshot_store.cpp
  store/store_files.cpp
  store/stream_folder.cpp
  store/taken_files.cpp)
target_include_directories(shoal_results PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(shoal_results PUBLIC shoal_io PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)

add_subdirectory(report)
