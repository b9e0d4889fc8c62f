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

if(TARGET shoal::io)
  add_executable(count_rows count_rows.cpp)
  target_link_libraries(count_rows PRIVATE shoal::results)
endif()
