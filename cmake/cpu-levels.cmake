# A build for other machines compiles its kernels once for any CPU, and once more for each of these
# levels. The loader of glibc 2.33 or later takes the best that the CPU has, from the folders
# glibc-hwcaps/LEVEL beside the libraries.
set(SHOAL_CPU_LEVELS none CACHE STRING "Further kinds of CPU for a shared build, such as x86-64-v3")
if(SHOAL_CPU_LEVELS STREQUAL none OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64
   OR "CUDA" IN_LIST Kokkos_DEVICES)
  set(SHOAL_CPU_LEVELS "")
endif()
if(SHOAL_CPU_LEVELS AND NOT BUILD_SHARED_LIBS)
  message(FATAL_ERROR "SHOAL_CPU_LEVELS needs BUILD_SHARED_LIBS.")
endif()

# Adds a copy of a library of this folder for each level.
function(add_cpu_levels library)
  foreach(level IN LISTS SHOAL_CPU_LEVELS)
    set(copy ${library}_${level})
    add_library(${copy})
    foreach(property IN ITEMS SOURCES COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES
            LINK_LIBRARIES INTERFACE_INCLUDE_DIRECTORIES INTERFACE_LINK_LIBRARIES)
      get_property(values TARGET ${library} PROPERTY ${property})
      list(TRANSFORM values REPLACE "^shoal_core$" shoal_core_${level})
      set_property(TARGET ${copy} PROPERTY ${property} ${values})
    endforeach()
    target_compile_options(${copy} PRIVATE -march=${level})
    set_target_properties(${copy} PROPERTIES OUTPUT_NAME ${library}
                          LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/glibc-hwcaps/${level})
    # Reading Kokkos's headers would otherwise take much of the time of each copy.
    target_precompile_headers(${copy} PRIVATE <Kokkos_Core.hpp>)
    target_precompile_headers(${library} PRIVATE <Kokkos_Core.hpp>)
  endforeach()
endfunction()

# Installs the copies below `folder`, which holds the libraries. Further arguments go to install().
function(install_cpu_levels folder)
  foreach(level IN LISTS SHOAL_CPU_LEVELS)
    set(copies shoal_core_${level} shoal_algorithms_${level})
    set_target_properties(${copies} PROPERTIES INSTALL_RPATH $ORIGIN/../..)
    install(TARGETS ${copies} DESTINATION ${folder}/glibc-hwcaps/${level} ${ARGN})
  endforeach()
endfunction()
