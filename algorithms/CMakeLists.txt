add_library(shoal_algorithms INTERFACE)
target_include_directories(shoal_algorithms
                           INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(shoal_algorithms INTERFACE shoal_core)
