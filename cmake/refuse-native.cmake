# CPack reads this before it packs.
if(CPACK_SHOAL_FLAGS MATCHES "-m(arch|cpu)=native")
  message(FATAL_ERROR "This build has ${CMAKE_MATCH_0}, so its archive could fail on another CPU. "
                      "Run `./dev package`, which builds with the preset `portable`.")
endif()
