# The page's sources become one string in the program.
set(parts page.html style.css elements.js plot.js layout.js tree.js stream.js watch.js
  regions.js main.js)
foreach(part IN LISTS parts)
  file(READ page/${part} ${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${part})
endforeach()
string(CONFIGURE "${page.html}" page @ONLY)
configure_file(page_text.hpp.in page_text.hpp @ONLY)

target_sources(shoal_results PRIVATE plane.cpp regions_page.cpp stream_page.cpp)
target_include_directories(shoal_results PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
