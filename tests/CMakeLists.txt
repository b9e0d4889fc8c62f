find_package(GTest REQUIRED)

add_library(shoal_test_main main.cpp)
target_include_directories(shoal_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(shoal_test_main PUBLIC GTest::gtest Kokkos::kokkos)

add_subdirectory(clever)
add_subdirectory(points)
add_subdirectory(results)

set(SHOAL_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
    "Public data sets; the tests that need them are skipped without it")

add_executable(kernel_tests core/distances_test.cpp core/nearest_test.cpp core/pruning_test.cpp
               core/solo_team_test.cpp
               algorithms/cluster_tree_test.cpp algorithms/clusters_test.cpp
               algorithms/outliers_test.cpp algorithms/peaks_support.cpp algorithms/peaks_test.cpp
               algorithms/stream_kernels_test.cpp
               algorithms/stream_test.cpp algorithms/window_test.cpp)
target_include_directories(kernel_tests PRIVATE ${PROJECT_SOURCE_DIR}/algorithms)
target_link_libraries(kernel_tests PRIVATE shoal_algorithms shoal_test_main)
target_compile_options(kernel_tests PRIVATE -O1)
add_test(NAME kernels COMMAND kernel_tests)
set_tests_properties(kernels PROPERTIES ENVIRONMENT "SHOAL_DATA=${SHOAL_DATA};OMP_WAIT_POLICY=passive")
add_subdirectory(io)
add_subdirectory(fuzz)

if(SHOAL_ENABLE_MPI)
  # Lets Open MPI 4 and 5 run in a container: as root, and with more ranks than cores.
  set(SHOAL_MPI_TEST_ENVIRONMENT OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
      OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
      OMPI_MCA_mpi_yield_when_idle=1 OMP_NUM_THREADS=1
      CACHE STRING "Variables for the tests that start several ranks")
  add_subdirectory(ranks)
endif()
