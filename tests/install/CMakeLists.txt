# These install the build as it is, so that they compile only a few examples.
set(variables
    SHOAL_BUILD=${PROJECT_BINARY_DIR} SHOAL_KOKKOS_DIR=${Kokkos_DIR} CMAKE=${CMAKE_COMMAND}
    CMAKE_GENERATOR=${CMAKE_GENERATOR} CXX=${CMAKE_CXX_COMPILER})
add_test(NAME install COMMAND ${SHOAL_PYTHON_WITH_PYTEST_NUMPY_H5PY} -B -m pytest -q
                              -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_property(TEST install PROPERTY ENVIRONMENT ${variables})

# A script compiles these two. They are a target so that the linter knows how to.
add_library(backport_sources OBJECT EXCLUDE_FROM_ALL
  ${PROJECT_SOURCE_DIR}/cmake/backport/newer_functions.cpp ${PROJECT_SOURCE_DIR}/cmake/backport/trial.cpp)
target_link_libraries(backport_sources PRIVATE Kokkos::kokkos)
