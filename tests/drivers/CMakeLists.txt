# The first python3 on the PATH is often a user's own, without the system's packages.
function(has_test_modules result python)
  execute_process(COMMAND ${python} -c "import h5py, numpy, pytest"
                  RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(SHOAL_PYTHON_WITH_PYTEST_NUMPY_H5PY python3 VALIDATOR has_test_modules REQUIRED)

function(add_pytest name marks)
  add_test(NAME ${name} COMMAND ${SHOAL_PYTHON_WITH_PYTEST_NUMPY_H5PY} -B -m pytest -m ${marks}
                                ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST ${name} PROPERTY ENVIRONMENT SHOAL=$<TARGET_FILE:shoal_program>
                                                 SHOAL_DATA=${SHOAL_DATA})
endfunction()

add_pytest(cli "not public_data and not ranks")
# On its own, so that CTest lists it as skipped where the data is absent.
add_pytest(cli_public_data public_data)
set_tests_properties(cli_public_data PROPERTIES SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped")

if(SHOAL_ENABLE_MPI)
  add_pytest(cli_ranks ranks)
  list(JOIN MPIEXEC_PREFLAGS " " flags)
  set_property(TEST cli_ranks APPEND PROPERTY ENVIRONMENT ${SHOAL_MPI_TEST_ENVIRONMENT}
               "MPIEXEC=${MPIEXEC_EXECUTABLE} ${flags} ${MPIEXEC_NUMPROC_FLAG}")
endif()
