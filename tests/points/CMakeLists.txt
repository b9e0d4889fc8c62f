add_executable(points_tests generate_test.cpp scaling_test.cpp)
target_link_libraries(points_tests PRIVATE shoal::shoal shoal_test_main)
add_test(NAME points COMMAND points_tests)
