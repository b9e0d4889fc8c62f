# The program and the Python package describe results and take durations in the same words.
add_library(shoal_words STATIC
  console/describe.cpp
  console/describe_regions.cpp
  options/duration.cpp
  options/values.cpp)
target_include_directories(shoal_words PUBLIC . PRIVATE ../algorithms/include)
target_link_libraries(shoal_words PUBLIC shoal_results)

if(SHOAL_ENABLE_PYTHON)
  add_subdirectory(python)
endif()
if(NOT SHOAL_ENABLE_PROGRAM)
  return()
endif()

find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)

# This part sees no Kokkos, so that a GPU build compiles it with the host's compiler.
add_library(shoal_cli OBJECT
  console/console.cpp
  console/describe_store.cpp
  info.cpp
  main.cpp
  options/clever_options.cpp
  options/command_line.cpp
  options/common_options.cpp
  options/stream_options.cpp
  process/signals.cpp
  process/start_runtime.cpp)
target_link_libraries(shoal_cli PUBLIC shoal_words PRIVATE Boost::program_options)

add_executable(shoal_program assign.cpp clever.cpp generate.cpp macro.cpp stream.cpp)
target_link_libraries(shoal_program PRIVATE shoal_cli shoal_algorithms)
set_target_properties(shoal_program PROPERTIES OUTPUT_NAME shoal)

# These two are targets in every build, so that the linter knows how to compile them.
add_library(shoal_cli_restart OBJECT EXCLUDE_FROM_ALL process/restart.cpp)
add_library(shoal_cli_alone OBJECT EXCLUDE_FROM_ALL process/without_mpi.cpp)
target_include_directories(shoal_cli_alone PRIVATE .)
target_link_libraries(shoal_cli_alone PRIVATE shoal_data)

if("OPENMP" IN_LIST Kokkos_DEVICES)
  target_link_libraries(shoal_program PRIVATE shoal_cli_restart)
endif()
if(SHOAL_ENABLE_MPI)
  add_library(shoal_cli_mpi OBJECT process/with_mpi.cpp)
  target_include_directories(shoal_cli_mpi PRIVATE .)
  target_link_libraries(shoal_cli_mpi PRIVATE shoal_mpi)
  target_link_libraries(shoal_program PRIVATE shoal_cli_mpi)
else()
  target_link_libraries(shoal_program PRIVATE shoal_cli_alone)
endif()
