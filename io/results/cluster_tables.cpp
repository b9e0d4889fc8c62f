#include <algorithm>
#include <numeric>
#include <set>
#include <shoal/cluster_totals.hpp>
#include <shoal/io/csv_writer.hpp>

#include "micro_cluster_columns.hpp"
#include "reports.hpp"

namespace shoal::io {
namespace {

template <class T>
std::span<const T> row_of(const std::vector<T>& matrix, int width, std::size_t row) {
  return std::span(matrix).subspan(row * width, width);
}

void end_with_centroid(CsvWriter& csv, const Scaling& scaling, std::span<const double> centroid) {
  for (const double value : scaling.to_input(centroid)) csv.number(value);
  csv.end_row();
}

void write_commonest_class(CsvWriter& csv, const std::vector<std::string>& classes,
                           std::span<const std::int64_t> counts) {
  if (const auto commonest = commonest_class(counts)) {
    csv.text(classes[commonest->index]).number(commonest->share);
  } else {
    csv.empty().empty();
  }
}

}  // namespace

std::optional<ClassShare> commonest_class(std::span<const std::int64_t> counts) {
  const std::int64_t labelled = std::reduce(counts.begin(), counts.end());
  if (labelled == 0) return {};
  const auto commonest = std::ranges::max_element(counts);
  return ClassShare{static_cast<std::size_t>(commonest - counts.begin()),
                    static_cast<double>(*commonest) / static_cast<double>(labelled)};
}

void write_header(CsvWriter& csv, const std::vector<std::string>& fixed,
                  const std::vector<Column>& columns, const std::string& prefix) {
  std::set<std::string> taken(fixed.begin(), fixed.end());
  for (const std::string& name : fixed) csv.text(name);
  for (const Column& column : columns) {
    std::string name = column_title(column);
    while (!taken.insert(name).second) name.insert(0, prefix);
    csv.text(name);
  }
  csv.end_row();
}

void write_micro_clusters(const StreamResult& result, OutputFile& out) {
  const StreamModel& micro = result.micro;
  const MacroClusters& macro = result.macro;
  CsvWriter csv(out);
  std::vector<std::string> names(micro_cluster_columns.begin(), micro_cluster_columns.end());
  const bool has_counts = result.is_weighted();
  if (has_counts) names.emplace_back(count_column);
  write_header(csv, names, result.columns, "centroid_");
  for (std::size_t i = 0; i < micro.size(); ++i) {
    csv.integer(micro.id[i]).weight(micro.weight[i]).number(micro.radius(i));
    csv.number(macro.density[i]).number(macro.distance[i]);
    csv.integer(result.id_of(macro.cluster[i])).integer(macro.outlier[i]);
    if (has_counts) csv.integer(micro.count[i]);
    end_with_centroid(csv, result.scaling, row_of(micro.centroid, micro.dims, i));
  }
}

void write_clusters(const StreamResult& result, OutputFile& out) {
  const StreamModel& micro = result.micro;
  const MacroClusters& macro = result.macro;
  const ClusterTotals totals = cluster_totals(micro, macro);
  std::vector<std::string> names = {"cluster", "weight",  "outlier_weight", "micro_clusters",
                                    "peak_id", "density", "distance"};
  if (micro.classes > 0) names.insert(names.end(), {"label", "purity"});
  const bool has_counts = result.is_weighted();
  if (has_counts) names.emplace_back(count_column);
  CsvWriter csv(out);
  write_header(csv, names, result.columns, "centroid_");
  std::vector<int> by_id(macro.centres.size());
  std::iota(by_id.begin(), by_id.end(), 0);
  std::ranges::sort(by_id, {}, [&](int c) { return result.id_of(c); });
  for (const int c : by_id) {
    const int peak = macro.centres[c];
    csv.integer(result.id_of(c)).weight(totals.weight[c]).weight(totals.outlier_weight[c]);
    csv.integer(totals.micro_clusters[c]).integer(micro.id[peak]);
    csv.number(macro.density[peak]).number(macro.distance[peak]);
    if (micro.classes > 0) {
      write_commonest_class(csv, result.classes, row_of(totals.class_counts, micro.classes, c));
    }
    if (has_counts) csv.integer(totals.rows[c]);
    end_with_centroid(csv, result.scaling, row_of(totals.centroid, micro.dims, c));
  }
}

}  // namespace shoal::io
