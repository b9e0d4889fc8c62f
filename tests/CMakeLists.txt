# The folders here mirror those of the source. A file named ranks_test.cpp needs MPI.
find_package(GTest REQUIRED)
set(SHOAL_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
    "Public data sets; the tests that need them are skipped without it")

add_library(shoal_test_main STATIC main.cpp)
target_include_directories(shoal_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(shoal_test_main PUBLIC GTest::gtest Kokkos::kokkos)

# Makes a program of tests that run kernels, and the CTest test `name` that starts it.
function(add_kernel_tests name program)
  add_executable(${program} ${ARGN})
  target_link_libraries(${program} PRIVATE shoal_algorithms shoal_test_main)
  target_compile_options(${program} PRIVATE -O1)
  add_test(NAME ${name} COMMAND ${program})
  set_property(TEST ${name} PROPERTY ENVIRONMENT SHOAL_DATA=${SHOAL_DATA} OMP_WAIT_POLICY=passive)
endfunction()

add_kernel_tests(kernels kernel_tests
  algorithms/clusterer/stream_clusterer_test.cpp
  algorithms/generate/generate_test.cpp
  algorithms/peaks/cluster_tree_test.cpp
  algorithms/peaks/clusters_test.cpp
  algorithms/peaks/outliers_test.cpp
  algorithms/peaks/peaks_support.cpp
  algorithms/peaks/peaks_test.cpp
  algorithms/quality/quality_test.cpp
  algorithms/scaling/scaling_test.cpp
  algorithms/stream/stream_kernels_test.cpp
  algorithms/stream/stream_test.cpp
  algorithms/stream/window_test.cpp
  core/backend/solo_team_test.cpp
  core/backend/threads_test.cpp
  core/distance/distances_test.cpp
  core/search/nearest_test.cpp
  core/search/pruning_test.cpp)
target_include_directories(kernel_tests PRIVATE ${PROJECT_SOURCE_DIR}/algorithms)

add_kernel_tests(clever clever_tests
  algorithms/clever/engine_test.cpp
  algorithms/clever/search_test.cpp
  algorithms/regions/region_finder_test.cpp)
target_include_directories(clever_tests PRIVATE ${PROJECT_SOURCE_DIR}/perf)
target_compile_options(clever_tests PRIVATE ${SHOAL_UNFUSED})

add_kernel_tests(program_and_library program_and_library_tests drivers/library_test.cpp)
target_link_libraries(program_and_library_tests PRIVATE shoal_results)
set_property(TEST program_and_library APPEND PROPERTY ENVIRONMENT SHOAL=$<TARGET_FILE:shoal_program>)

if(SHOAL_ENABLE_MPI)
  include(ranks.cmake)
endif()
include(headers.cmake)
add_subdirectory(io)
add_subdirectory(drivers)
add_test(NAME docs COMMAND ${SHOAL_PYTHON_WITH_PYTEST_NUMPY_H5PY} -B -m pytest -q -p no:cacheprovider
                           ${CMAKE_CURRENT_SOURCE_DIR}/docs)
if(PROJECT_IS_TOP_LEVEL AND SHOAL_ENABLE_INSTALL)
  add_subdirectory(install)
endif()
