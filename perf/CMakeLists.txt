foreach(name long_streams online_speed peaks_speed)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE shoal::shoal)
endforeach()

add_executable(read_speed read_speed.cpp)
target_link_libraries(read_speed PRIVATE shoal_io)
