add_library(shoal_algorithms)
target_include_directories(shoal_algorithms
                           PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(shoal_algorithms PUBLIC shoal_core)

add_subdirectory(generate)
