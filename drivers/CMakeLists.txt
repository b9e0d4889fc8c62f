find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)

# Only device/ sees Kokkos, so that a GPU build compiles the rest with the host's compiler.
add_library(shoal_program_device STATIC
  device/clever_job.cpp
  device/fit_scaling.cpp
  device/row_jobs.cpp
  device/runtime.cpp
  device/stream_job.cpp)
target_include_directories(shoal_program_device PUBLIC .)
target_link_libraries(shoal_program_device PRIVATE shoal_algorithms shoal_results)
set_property(SOURCE device/runtime.cpp PROPERTY COMPILE_DEFINITIONS
             SHOAL_WITH_KOKKOS_KERNELS=$<BOOL:${SHOAL_ENABLE_KOKKOS_KERNELS}>)

target_compile_options(shoal_program_device PRIVATE ${SHOAL_UNFUSED})

add_executable(shoal_program
  assign.cpp
  clever.cpp
  clever/clever_options.cpp
  clever/label_relay.cpp
  clever/object_table.cpp
  clever/read_objects.cpp
  generate.cpp
  info.cpp
  macro.cpp
  main.cpp
  stream.cpp
  stream/checkpoints.cpp
  stream/describe_store.cpp
  stream/guard_replay.cpp
  stream/intake.cpp
  stream/live.cpp
  stream/merged_supply.cpp
  stream/stream_call.cpp
  stream/stream_input.cpp
  stream/supply.cpp
  stream/times.cpp
  support/command_line.cpp
  support/common_options.cpp
  support/console.cpp
  support/describe.cpp
  support/describe_regions.cpp
  support/geometry.cpp
  support/input.cpp
  support/row_store.cpp)
target_include_directories(shoal_program PRIVATE .. ../algorithms/include)
target_link_libraries(shoal_program
                      PRIVATE shoal_program_device shoal_results Boost::program_options)
set_target_properties(shoal_program PROPERTIES OUTPUT_NAME shoal)

# A target in every build, so that the linter knows how to compile it.
add_library(shoal_program_alone OBJECT EXCLUDE_FROM_ALL job/without_mpi.cpp)
target_include_directories(shoal_program_alone PRIVATE .)
target_link_libraries(shoal_program_alone PRIVATE shoal_data)
if(SHOAL_ENABLE_MPI)
  add_library(shoal_program_mpi OBJECT job/with_mpi.cpp)
  target_include_directories(shoal_program_mpi PRIVATE . ..)
  target_link_libraries(shoal_program_mpi PRIVATE shoal_mpi)
  target_link_libraries(shoal_program PRIVATE shoal_program_mpi)
else()
  target_link_libraries(shoal_program PRIVATE shoal_program_alone)
endif()
