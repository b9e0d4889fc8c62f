find_package(GTest REQUIRED)

add_library(shoal_test_main main.cpp)
target_include_directories(shoal_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(shoal_test_main PUBLIC GTest::gtest Kokkos::kokkos)

add_subdirectory(points)
add_subdirectory(results)
