#pragma once

#include <shoal/io/table_reader.hpp>
#include <shoal/run_record.hpp>

namespace shoal::io {

/// Returns what a result's summary says of the files that were read.
inline InputFiles input_files(const std::vector<std::string>& paths, const ReadOptions& read) {
  return {paths, "", read.delimiter, read.decimal, read.header, read.skip_lines};
}

}  // namespace shoal::io
