foreach(name long_streams online_speed)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE shoal::shoal)
endforeach()
