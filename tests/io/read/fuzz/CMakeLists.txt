# Every build compiles the fuzz target, so that it stays in step. Only an instrumented one links it.
add_library(reader_fuzz_target OBJECT reader_fuzzer.cpp)
target_include_directories(reader_fuzz_target PRIVATE ${PROJECT_SOURCE_DIR}/io)
target_link_libraries(reader_fuzz_target PUBLIC shoal_io)

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(reader_fuzzer)
  target_link_libraries(reader_fuzzer PRIVATE reader_fuzz_target)
  target_link_options(reader_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
