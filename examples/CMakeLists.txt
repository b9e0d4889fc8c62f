# This folder also builds by itself, against an installed Shoal.
if(NOT TARGET shoal::shoal)
  cmake_minimum_required(VERSION 3.25)
  project(shoal_examples LANGUAGES CXX)
  set(CMAKE_CXX_EXTENSIONS OFF)
  find_package(shoal REQUIRED OPTIONAL_COMPONENTS io)
  enable_testing()
endif()

# Each example checks its own result, and so is a test.
function(add_example name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE shoal::shoal ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive")
endfunction()

foreach(name cluster_a_stream cluster_rows find_regions own_distance own_fitness watch_a_stream)
  add_example(${name})
endforeach()
if(TARGET shoal::results)
  add_example(cluster_files shoal::results)
endif()

if(SHOAL_ENABLE_MPI)
  # The tests start these two with the launcher of MPI.
  foreach(name clever_on_ranks stream_on_ranks)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE shoal::shoal)
  endforeach()
endif()
