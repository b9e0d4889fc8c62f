find_package(date 3 REQUIRED)
# Only its header is used, so an installed Shoal does not need it.
target_link_libraries(shoal_io PRIVATE $<BUILD_INTERFACE:date::date>)

target_sources(shoal_io PRIVATE
  advice.cpp
  automatic_columns.cpp
  byte_stream.cpp
  chunk.cpp
  columns.cpp
  dates/date_format.cpp
  dates/date_forms.cpp
  dates/date_parser.cpp
  decoder.cpp
  inputs.cpp
  missing_values.cpp
  other_formats.cpp
  read_ahead.cpp
  read_split.cpp
  table_reader.cpp
  text/arff.cpp
  text/bad_row_advice.cpp
  text/decimal_mark.cpp
  text/delimiter.cpp
  text/fault.cpp
  text/header.cpp
  text/header_doubts.cpp
  text/numbers.cpp
  text/row_parser.cpp
  text/sample.cpp
  text/scanner.cpp
  text/slices.cpp
  text/text_decoder.cpp
  text/time_column.cpp
  text/units.cpp
  text/zeek.cpp
  turns.cpp)

add_subdirectory(binary)
