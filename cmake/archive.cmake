# The CPack archive: the program behind a launcher, with the libraries that it loads. It is the
# component `archive`, which a plain install leaves out.
set(in_archive COMPONENT archive EXCLUDE_FROM_ALL)
install(PROGRAMS cmake/launcher.sh DESTINATION bin RENAME shoal ${in_archive})
install(FILES README.md CHANGELOG.md DESTINATION . ${in_archive})
install(DIRECTORY docs DESTINATION . ${in_archive})
install(CODE "set(program [[$<TARGET_FILE:shoal_program>]])" ${in_archive})
install(SCRIPT cmake/bundle.cmake ${in_archive})

set(CPACK_GENERATOR TGZ)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} shoal archive /)
set(CPACK_MONOLITHIC_INSTALL ON)
set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_VERBATIM_VARIABLES ON)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(CPACK_SHOAL_FLAGS "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}")
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/refuse-native.cmake)
include(CPack)
