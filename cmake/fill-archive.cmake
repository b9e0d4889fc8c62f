# An install script. It copies `program` to libexec/, and the libraries that it loads to lib/.
include(${CMAKE_CURRENT_LIST_DIR}/bundle.cmake)
set(licences licences)

copy_file("${program}" libexec/shoal PROGRAM)
bundle_licences(${compiled_in})

# MPI and the GPU's driver must be those of the machine that runs the program, and they need that
# machine's C library. Any other build brings its own, so that it runs on older systems too.
execute_process(COMMAND ldd "${program}" OUTPUT_VARIABLE loaded COMMAND_ERROR_IS_FATAL ANY)
set(left_out "")
if(loaded MATCHES "\tlib(mpi|cuda)")
  set(left_out "lib(cuda|mpi.*|open-pal|open-rte|pmix|event_.*|hwloc|c|dl|m|mvec|pthread|resolv|rt|util)")
elseif(loaded MATCHES "\t(/[^\n]*/ld-[^/\n]*) \\(0x")
  # Under this name, the process is still called shoal.
  copy_file("${CMAKE_MATCH_1}" libexec/loader/shoal PROGRAM)
endif()
bundle_libraries("${program}" lib ONLY .* EXCEPT "${left_out}")

# A path of the build machine would otherwise win over the archive's own libraries.
set(root "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
file(GLOB libraries LIST_DIRECTORIES false "${root}/lib/*")
foreach(binary IN LISTS libraries ITEMS "${root}/libexec/shoal")
  file(RPATH_REMOVE FILE "${binary}")
endforeach()
