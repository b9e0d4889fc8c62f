# What `cmake --install` puts in a prefix: libraries, headers, a package config and the program.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/shoal)

# Installs those of shoal and shoal_NAME... that exist, as shoal::shoal and shoal::NAME.
function(install_libraries file)
  foreach(target IN LISTS ARGN)
    if(TARGET ${target})
      string(REPLACE shoal_ "" name ${target})
      set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
      if(BUILD_SHARED_LIBS AND NOT target STREQUAL shoal)
        set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
      endif()
      install(TARGETS ${target} EXPORT ${file} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    endif()
  endforeach()
  install(EXPORT ${file} NAMESPACE shoal:: DESTINATION ${config_folder})
endfunction()

install_libraries(shoalTargets shoal shoal_algorithms shoal_core shoal_data shoal_mpi)
install_cpu_levels(${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY algorithms/include/ core/backend/include/ core/distance/include/
        core/model/include/ core/ranks/include/ core/search/include/ TYPE INCLUDE)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

if(TARGET shoal_io)
  install_libraries(shoalIoTargets shoal_io shoal_results)
  install(DIRECTORY io/include/ TYPE INCLUDE)
endif()

if(TARGET shoal_program)
  set_target_properties(shoal_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_property(TARGET shoal_program APPEND PROPERTY INSTALL_RPATH $ORIGIN/${to_libraries})
  endif()
  install(TARGETS shoal_program)
endif()

if(TARGET shoal_python)
  set(SHOAL_PYTHON_FOLDER ${CMAKE_INSTALL_LIBDIR}/python CACHE STRING "Where the Python package goes")
  cmake_path(ABSOLUTE_PATH SHOAL_PYTHON_FOLDER BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE site)
  file(RELATIVE_PATH to_libraries ${site}/shoal ${CMAKE_INSTALL_FULL_LIBDIR})
  install_python_package(${SHOAL_PYTHON_FOLDER} ${to_libraries})
endif()

configure_package_config_file(cmake/shoalConfig.cmake.in shoalConfig.cmake
                              INSTALL_DESTINATION ${config_folder} NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(shoalConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/shoalConfig.cmake ${PROJECT_BINARY_DIR}/shoalConfigVersion.cmake
        DESTINATION ${config_folder})
