# What pip installs: the package, with Shoal's and Kokkos's libraries in its folder lib/. HDF5,
# OpenMP and the rest stay those of the system, which other packages in the process share.
install_python_package(. lib)
if(BUILD_SHARED_LIBS)
  set(libraries shoal_data shoal_core shoal_algorithms shoal_io shoal_results)
  set_target_properties(${libraries} PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${libraries} DESTINATION shoal/lib)
  install_cpu_levels(shoal/lib)
endif()

include(cmake/compiled-in.cmake)
install(CODE "
  include([[${PROJECT_SOURCE_DIR}/cmake/bundle.cmake]])
  set(licences shoal/licences)
  bundle_libraries([[$<TARGET_FILE:shoal_python>]] shoal/lib ONLY .*kokkos.*)
  bundle_licences(${compiled_in} [[${nanobind_DIR}]])")
# nanobind compiles in a hash map, whose licence stands only at the top of its header.
install(FILES ${nanobind_DIR}/../ext/robin_map/include/tsl/robin_map.h
        DESTINATION shoal/licences/robin_map OPTIONAL)
