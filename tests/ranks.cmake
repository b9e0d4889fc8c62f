# The tests that several MPI ranks run together.

# These let Open MPI 4 and 5 run in a container: as root, and with more ranks than cores.
set(SHOAL_MPI_TEST_ENVIRONMENT OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_mpi_yield_when_idle=1 OMP_NUM_THREADS=1
    CACHE STRING "Variables for the tests that start several ranks")

add_executable(rank_tests
  algorithms/clever/ranks_test.cpp
  algorithms/clusterer/ranks_test.cpp
  algorithms/stream/ranks_test.cpp
  core/ranks/ranks_test.cpp
  io/read/ranks_test.cpp
  ranks_main.cpp)
target_include_directories(rank_tests PRIVATE .)
target_link_libraries(rank_tests PRIVATE shoal_algorithms shoal_io shoal_mpi GTest::gtest)
target_compile_options(rank_tests PRIVATE -O1)

function(add_rank_test name ranks program)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                ${MPIEXEC_PREFLAGS} $<TARGET_FILE:${program}>)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${SHOAL_MPI_TEST_ENVIRONMENT}" TIMEOUT 300)
endfunction()

foreach(ranks 1 2 3)
  add_rank_test(ranks_${ranks} ${ranks} rank_tests)
endforeach()
foreach(example clever_on_ranks stream_on_ranks)
  add_rank_test(${example} 2 ${example})
endforeach()
