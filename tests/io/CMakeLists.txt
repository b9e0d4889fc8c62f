find_package(nlohmann_json 3 REQUIRED)
find_package(ZLIB REQUIRED)

add_executable(io_tests
  cores_test.cpp
  read/binary_test.cpp
  read/columns_test.cpp
  read/dates_test.cpp
  read/missing_test.cpp
  read/property_test.cpp
  read/public_data_test.cpp
  read/stream_test.cpp
  read/text_test.cpp
  results/result_folder_test.cpp
  support.cpp
  write/writers_test.cpp)
target_include_directories(io_tests PRIVATE ${PROJECT_SOURCE_DIR}/io ..)
target_link_libraries(io_tests
  PRIVATE shoal_results GTest::gtest_main nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_compile_options(io_tests PRIVATE -O0)
add_test(NAME io COMMAND io_tests)
set_tests_properties(io PROPERTIES ENVIRONMENT "SHOAL_DATA=${SHOAL_DATA}")

add_subdirectory(read/fuzz)
