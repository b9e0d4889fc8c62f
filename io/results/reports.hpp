#pragma once

// This header declares the writers and readers of the single files in a result folder.

#include <shoal/io/csv_writer.hpp>
#include <shoal/io/output_file.hpp>
#include <shoal/io/region_table.hpp>
#include <shoal/object_sample.hpp>
#include <shoal/region_result.hpp>
#include <shoal/run_record.hpp>
#include <shoal/stream_result.hpp>

namespace shoal::io {

/// These write a model in the HDF5 layout of docs/files.md. The caller commits `out`. `name` is
/// used in messages.
void write_model(const StreamResult& result, const OutputFile& out, const std::string& name);
void write_model(const RegionResult& result, const OutputFile& out, const std::string& name);

/// These read a model. They throw an Error that names the file if it is not a model, is damaged or
/// has a newer format.
[[nodiscard]] StreamResult read_stream_model(const std::string& path);
[[nodiscard]] RegionResult read_region_model(const std::string& path);

void write_summary(const StreamResult& result, OutputFile& out);
void write_micro_clusters(const StreamResult& result, OutputFile& out);
void write_clusters(const StreamResult& result, OutputFile& out);
void write_report(const StreamResult& result, OutputFile& out);

void write_summary(const RegionResult& result, OutputFile& out);
void write_region_table(const RegionResult& result, OutputFile& out);
/// Writes nothing unless the regions lie in two columns.
void write_geojson(const RegionResult& result, OutputFile& out);
void write_report(const RegionResult& result, OutputFile& out);

struct ClassShare {
  std::size_t index;
  double share;
};

/// Returns the class with the greatest count and its share of the total, or nothing if all counts
/// are zero.
[[nodiscard]] std::optional<ClassShare> commonest_class(std::span<const std::int64_t> counts);

/// Returns one of a result's points or sites, in the input's units and order of columns.
[[nodiscard]] std::vector<double> coordinates_of(const RegionResult& result,
                                                 std::span<const double> points, std::size_t index);
[[nodiscard]] std::vector<double> centroid_of(const RegionResult& result, std::size_t region);

/// Writes a header row of the fixed names, followed by the input's column names. An input name that
/// is already taken gets `prefix` in front.
void write_header(CsvWriter& csv, const std::vector<std::string>& fixed,
                  const std::vector<Column>& columns, const std::string& prefix);

/// Tells whether the file is one that write_summary() wrote.
[[nodiscard]] bool is_summary(const std::string& path);

}  // namespace shoal::io
