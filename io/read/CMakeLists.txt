target_sources(shoal_io PRIVATE
  automatic_columns.cpp
  byte_stream.cpp
  chunk.cpp
  columns.cpp
  dates.cpp
  decoder.cpp
  inputs.cpp
  read_ahead.cpp
  read_split.cpp
  table_reader.cpp
  text/arff.cpp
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
  turns.cpp)

add_subdirectory(binary)
