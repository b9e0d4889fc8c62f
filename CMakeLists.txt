cmake_minimum_required(VERSION 3.25)
project(shoal VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "Fast clustering on Kokkos")

option(SHOAL_ENABLE_KOKKOS_KERNELS "Screen high-dimensional distances with KokkosBlas::gemm" ON)
option(SHOAL_ENABLE_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(SHOAL_ENABLE_BENCHMARKS "Build the benchmarks" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/kokkos.cmake)

add_subdirectory(core)
add_subdirectory(algorithms)
add_subdirectory(io)
add_subdirectory(drivers)

add_library(shoal INTERFACE)
add_library(shoal::shoal ALIAS shoal)
target_link_libraries(shoal INTERFACE shoal_algorithms)

if(SHOAL_ENABLE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tests/cli)
endif()
if(SHOAL_ENABLE_BENCHMARKS)
  add_subdirectory(perf)
endif()
