# Tables and results in files. It does not use Kokkos.
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
if(HDF5_VERSION VERSION_GREATER_EQUAL 1.11 AND HDF5_VERSION VERSION_LESS 1.12.1)
  message(FATAL_ERROR
    "HDF5 ${HDF5_VERSION} lacks H5Pset_file_locking. Use 1.10.7 or later in 1.10, or 1.12.1 or later.")
endif()
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

add_library(shoal_io
  cores.cpp
  hdf5.cpp
  write/csv_writer.cpp
  write/output_file.cpp
  write/output_guards.cpp
  write/table_writer.cpp)
target_include_directories(shoal_io
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(shoal_io PUBLIC shoal_data HDF5::HDF5 PRIVATE Threads::Threads ZLIB::ZLIB)
add_subdirectory(read)

find_package(nlohmann_json 3.10 REQUIRED)

add_library(shoal_results
  outline/geojson.cpp
  outline/region_map.cpp
  outline/tracer.cpp
  results/archive.cpp
  results/cluster_tables.cpp
  results/count_advice.cpp
  results/label_relay.cpp
  results/label_writer.cpp
  results/region_model_file.cpp
  results/region_reports.cpp
  results/replacement.cpp
  results/result_folder.cpp
  results/results.cpp
  results/stream_model_file.cpp
  results/summary.cpp
  runs/assign_run.cpp
  runs/live.cpp
  runs/region_run.cpp
  runs/stream_feed.cpp
  runs/stream_run.cpp
  runs/watch_printer.cpp
  source/checked_reader.cpp
  source/first_pass.cpp
  source/fresh_rows.cpp
  source/guard_replay.cpp
  source/guarded_input.cpp
  source/input_set.cpp
  source/merged_source.cpp
  source/pipe_replay.cpp
  source/read_objects.cpp
  source/resume_plan.cpp
  source/row_cache.cpp
  source/row_matcher.cpp
  source/row_source.cpp
  source/sorted_rows.cpp
  source/survey.cpp
  store/folder_lock.cpp
  store/snapshot_store.cpp
  store/store_files.cpp
  store/stream_folder.cpp
  store/track_files.cpp)
target_include_directories(shoal_results PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(shoal_results PUBLIC shoal_io PRIVATE nlohmann_json::nlohmann_json)

add_subdirectory(report)
