find_package(nlohmann_json 3.10 REQUIRED)

add_library(shoal_results
  archive.cpp
  cluster_tables.cpp
  count_advice.cpp
  region_reports.cpp
  result_folder.cpp
  saved_regions.cpp
  saved_model.cpp
  summary.cpp)
target_sources(shoal_results PRIVATE
  ../store/folder_lock.cpp
  ../store/snapshot_store.cpp
  ../store/store_files.cpp
  ../store/taken_files.cpp)
target_include_directories(shoal_results PRIVATE ..)
target_link_libraries(shoal_results PUBLIC shoal_io PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
