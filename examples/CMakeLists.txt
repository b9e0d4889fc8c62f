# This folder also builds by itself, against an installed Shoal.
if(NOT TARGET shoal::shoal)
  cmake_minimum_required(VERSION 3.25)
  project(shoal_examples LANGUAGES CXX)
  set(CMAKE_CXX_EXTENSIONS OFF)
  find_package(shoal REQUIRED)
  enable_testing()
endif()

# Each example checks its own result, and so is a test.
foreach(name cluster_a_stream own_distance own_fitness)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE shoal::shoal)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive")
endforeach()

if(SHOAL_ENABLE_MPI)
  # tests/ranks starts them.
  foreach(name clever_on_ranks stream_on_ranks)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE shoal::shoal)
  endforeach()
endif()
