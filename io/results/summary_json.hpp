#pragma once

// This header writes the parts that every summary.json shares.

#include <nlohmann/json.hpp>
#include <shoal/io/output_file.hpp>
#include <shoal/run_record.hpp>
#include <shoal/stream_result.hpp>

namespace shoal::io {

using Json = nlohmann::ordered_json;

inline constexpr const char* version_key = "shoal_version";

template <class T>
Json or_null(const T& value) {
  return value;
}
template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}
inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

inline Json input_options(const std::vector<Column>& columns, const Scaling& scaling,
                          const RunRecord& run) {
  const InputFiles& read = run.files;
  return {{"inputs", read.paths},
          {"columns", column_titles(columns)},
          {"label", or_null(run.label)},
          {"weight", or_null(run.weight)},
          {"skip_bad_rows", run.skip_bad_rows},
          {"delimiter", or_null(read.delimiter)},
          {"decimal", or_null(read.decimal)},
          {"header", or_null(read.header)},
          {"skip_lines", or_null(read.skip_lines)},
          {"normalize", name_of(scaling.method)}};
}

inline void write_with_run(Json& summary, const RunRecord& run, const Json& options,
                           const Json& seconds, OutputFile& out) {
  summary.update({{"warnings", run.warnings},
                  {"backend", run.backend},
                  {"threads", run.threads},
                  {"ranks", run.ranks},
                  {"bytes_sent", run.bytes_sent},
                  {"options", options},
                  {"seconds", seconds}});
  // JSON must be UTF-8 but names from the input need not be, so invalid bytes are replaced.
  out.write(summary.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace shoal::io
