# An install script. It copies `program` to libexec/, and the libraries that it loads to lib/.
set(root "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")

function(bundle from to)
  file(REAL_PATH "${from}" file)
  cmake_path(GET to PARENT_PATH folder)
  cmake_path(GET to FILENAME name)
  file(INSTALL "${file}" DESTINATION "${CMAKE_INSTALL_PREFIX}/${folder}" RENAME "${name}" TYPE PROGRAM)
  # A path of the build machine would otherwise win over the archive's own libraries.
  file(RPATH_REMOVE FILE "${root}/${to}")
endfunction()

bundle("${program}" libexec/shoal)

# The program's own loader knows best what it loads; ldd would ask the system's.
execute_process(COMMAND ${CMAKE_COMMAND} -E env LD_TRACE_LOADED_OBJECTS=1 "${program}"
                OUTPUT_VARIABLE loaded COMMAND_ERROR_IS_FATAL ANY)

# MPI and the GPU's driver must be those of the machine that runs the program. So must the C
# library, unless the program has a loader of its own.
set(left_out libcuda)
if(loaded MATCHES "\tlibmpi")
  string(APPEND left_out "|lib(mpi.*|open-pal|open-rte|pmix|event_.*|hwloc)")
endif()
string(REGEX MATCH "\t(/[^\n]*/ld-[^/\n]*) \\(0x" _ "${loaded}")
set(loader "${CMAKE_MATCH_1}")
if(loader MATCHES "^(/usr)?/lib(64)?/")
  string(APPEND left_out "|lib(c|dl|m|mvec|pthread|resolv|rt|util)")
else()
  # Under this name, the process is still called shoal.
  bundle("${loader}" libexec/loader/shoal)
endif()

string(REGEX MATCHALL "\t[^/\n]+ => [^\n]+" lines "${loaded}")
foreach(line IN LISTS lines)
  string(REGEX REPLACE "^\t| => .*" "" name "${line}")
  string(REGEX REPLACE ".* => | \\(0x[0-9a-f]+\\)$" "" path "${line}")
  if(name MATCHES "^(${left_out})[.]so")
    continue()
  elseif(NOT EXISTS "${path}")
    message(FATAL_ERROR "${program} needs ${name}, which its loader does not find")
  endif()
  bundle("${path}" lib/${name})
endforeach()
