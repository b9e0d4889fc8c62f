add_executable(rank_tests main.cpp clever_test.cpp communicator_test.cpp reader_test.cpp stream_test.cpp)
target_include_directories(rank_tests PRIVATE ..)
target_link_libraries(rank_tests PRIVATE shoal_algorithms shoal_io shoal_mpi GTest::gtest)
target_compile_options(rank_tests PRIVATE -O1)

foreach(ranks 1 2 3)
  add_test(NAME ranks_${ranks} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                       ${MPIEXEC_PREFLAGS} $<TARGET_FILE:rank_tests>)
  set_tests_properties(ranks_${ranks} PROPERTIES ENVIRONMENT "${SHOAL_MPI_TEST_ENVIRONMENT}"
                                                 TIMEOUT 300)
endforeach()

foreach(example clever_on_ranks stream_on_ranks)
  add_test(NAME ${example} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2
                                   ${MPIEXEC_PREFLAGS} $<TARGET_FILE:${example}>)
  set_tests_properties(${example} PROPERTIES ENVIRONMENT "${SHOAL_MPI_TEST_ENVIRONMENT}")
endforeach()
