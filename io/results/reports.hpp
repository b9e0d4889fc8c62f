#pragma once

#include <shoal/io/object_sample.hpp>
#include <shoal/io/output_file.hpp>
#include <shoal/io/run_report.hpp>
#include <shoal/io/saved_model.hpp>
#include <shoal/io/saved_regions.hpp>

namespace shoal::io {

void write_summary(const SavedModel& model, const RunReport& report, OutputFile& out);
void write_micro_clusters(const SavedModel& model, OutputFile& out);
void write_clusters(const SavedModel& model, OutputFile& out);
void write_report(const SavedModel& model, const RunReport& report, OutputFile& out);

void write_summary(const SavedRegions& saved, const RunReport& report, OutputFile& out);
void write_region_table(const SavedRegions& saved, OutputFile& out);
void write_report(const SavedRegions& saved, const ObjectSample& sample, const RunReport& report,
                  OutputFile& out);

struct ClassShare {
  std::size_t index;
  double share;
};

/// Of the counts of each class; nothing if all are zero.
[[nodiscard]] std::optional<ClassShare> commonest_class(std::span<const std::int64_t> counts);

/// A region's representative, in the input's units and order of columns.
[[nodiscard]] std::vector<double> coordinates_of(const SavedRegions& saved, std::size_t region);

/// The fixed names, then those of the input, which give way: "size" becomes `prefix` + "size".
void write_header(CsvWriter& csv, const std::vector<std::string>& fixed,
                  const std::vector<Column>& columns, const std::string& prefix);

/// Whether the file is one that write_summary() wrote.
[[nodiscard]] bool is_summary(const std::string& path);

}  // namespace shoal::io
