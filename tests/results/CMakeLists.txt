add_executable(results_tests quality_test.cpp result_folder_test.cpp)
# Neither file uses Kokkos, so neither needs its compiler.
target_include_directories(results_tests PRIVATE ${PROJECT_SOURCE_DIR}/algorithms/include)
target_link_libraries(results_tests PRIVATE shoal_results $<LINK_ONLY:shoal_algorithms>
                                            GTest::gtest_main)
add_test(NAME results COMMAND results_tests)
