#pragma once

#include <shoal/io/output_file.hpp>
#include <shoal/io/run_report.hpp>
#include <shoal/io/saved_model.hpp>

namespace shoal::io {

void write_summary(const SavedModel& model, const RunReport& report, OutputFile& out);
void write_micro_clusters(const SavedModel& model, OutputFile& out);
void write_clusters(const SavedModel& model, OutputFile& out);

/// Whether the file is one that write_summary() wrote.
[[nodiscard]] bool is_summary(const std::string& path);

}  // namespace shoal::io
