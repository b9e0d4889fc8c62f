find_package(nlohmann_json 3 REQUIRED)
find_package(ZLIB REQUIRED)

add_executable(io_tests binary_test.cpp columns_test.cpp cores_test.cpp property_test.cpp
               public_data_test.cpp stream_test.cpp support.cpp text_test.cpp writers_test.cpp)
target_include_directories(io_tests PRIVATE ${PROJECT_SOURCE_DIR}/io)
target_link_libraries(io_tests PRIVATE shoal_io GTest::gtest_main nlohmann_json::nlohmann_json
                      ZLIB::ZLIB)
target_compile_options(io_tests PRIVATE -O0)
add_test(NAME io COMMAND io_tests)
set_tests_properties(io PROPERTIES ENVIRONMENT "SHOAL_DATA=${SHOAL_DATA}")
