# Each public header must compile as the only include of a file. Those of core/model and io must do
# so without Kokkos.

# Makes a target with one such file for each header that matches the patterns.
function(add_header_check target library)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE patterns)
  file(GLOB headers CONFIGURE_DEPENDS ${patterns})
  if(NOT SHOAL_ENABLE_MPI)
    list(FILTER headers EXCLUDE REGEX "/mpi[.]hpp$")
  endif()
  add_library(${target} OBJECT EXCLUDE_FROM_ALL)
  foreach(header IN LISTS headers)
    string(REGEX REPLACE ".*/include/" "" name ${header})
    file(CONFIGURE OUTPUT headers/${name}.cpp CONTENT "#include <${name}>\n")
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/headers/${name}.cpp)
  endforeach()
  target_link_libraries(${target} PRIVATE ${library})
  target_compile_options(${target} PRIVATE -O0)
endfunction()

add_header_check(host_headers shoal::results
  core/model/include/shoal/*.hpp io/include/shoal/*.hpp io/include/shoal/io/*.hpp)
add_header_check(kokkos_headers shoal::shoal
  algorithms/include/shoal/*.hpp core/backend/include/shoal/*.hpp core/distance/include/shoal/*.hpp
  core/ranks/include/shoal/*.hpp core/search/include/shoal/*.hpp)
add_test(NAME headers COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR}
                              --target host_headers kokkos_headers)
set_tests_properties(headers PROPERTIES RUN_SERIAL ON)
