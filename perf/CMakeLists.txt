foreach(name clusterer_speed long_streams online_speed peaks_speed)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE shoal::shoal)
endforeach()

add_executable(read_speed read_speed.cpp)
target_link_libraries(read_speed PRIVATE shoal_io)

add_executable(clever_speed clever_speed.cpp)
target_link_libraries(clever_speed PRIVATE shoal::shoal shoal_io)
target_compile_options(clever_speed PRIVATE ${SHOAL_KERNEL_OPTIONS} ${SHOAL_UNFUSED})

add_executable(sweep_cases sweep_cases.cpp)
target_link_libraries(sweep_cases PRIVATE shoal::shoal shoal_io)
