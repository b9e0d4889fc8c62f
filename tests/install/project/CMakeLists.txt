# A user's project. It takes an installed Shoal, or the sources at SHOAL_SOURCE.
cmake_minimum_required(VERSION 3.25)
project(uses_shoal LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)

if(SHOAL_SOURCE)
  include(FetchContent)
  FetchContent_Declare(shoal SOURCE_DIR ${SHOAL_SOURCE})
  FetchContent_MakeAvailable(shoal)
else()
  find_package(shoal 0.1 REQUIRED COMPONENTS ${SHOAL_COMPONENTS})
endif()

add_executable(own_fitness own_fitness.cpp)
target_link_libraries(own_fitness PRIVATE shoal::shoal)

# A shared library may hold Shoal, whether Shoal's own libraries are static or shared.
add_library(plugin SHARED cluster_rows.cpp)
target_compile_definitions(plugin PRIVATE main=run_example)
target_link_libraries(plugin PRIVATE shoal::shoal)
add_executable(plugin_host plugin_host.cpp)
target_link_libraries(plugin_host PRIVATE plugin shoal::shoal)

if(TARGET shoal::io)
  add_executable(count_rows count_rows.cpp)
  target_link_libraries(count_rows PRIVATE shoal::results)
endif()
