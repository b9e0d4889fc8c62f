find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG REQUIRED HINTS ${nanobind_folder})

# nvcc does not know the flag -Os, which nanobind would add.
nanobind_add_module(shoal_python NOMINSIZE NB_SUPPRESS_WARNINGS
  binding/arrays.cpp
  binding/cluster_model.cpp
  binding/interpreter.cpp
  binding/module.cpp
  binding/parameters.cpp
  binding/region_model.cpp
  binding/model.cpp)
target_link_libraries(shoal_python PRIVATE shoal_words shoal_algorithms)
set_target_properties(shoal_python PROPERTIES OUTPUT_NAME _core)

# Installs the package into `site`. From its folder, `to_libraries` leads to Shoal's libraries.
function(install_python_package site to_libraries)
  set_target_properties(shoal_python PROPERTIES INSTALL_RPATH $ORIGIN/${to_libraries}
                        INSTALL_RPATH_USE_LINK_PATH ON)
  install(DIRECTORY ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/shoal DESTINATION ${site} PATTERN __pycache__ EXCLUDE)
  install(TARGETS shoal_python DESTINATION ${site}/shoal)
endfunction()
