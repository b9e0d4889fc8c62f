#include <shoal/errors.hpp>
#include <shoal/stream_result.hpp>

#include "model_file.hpp"
#include "reports.hpp"
#include "stream_layout.hpp"

namespace shoal::io {
namespace {

constexpr Format format = {"shoal stream model", 2};

/// Transfers the cluster tree. A file may lack one, as it does under the paper's rule.
template <class File>
void transfer_tree(File& file, auto& tree) {
  if constexpr (std::is_same_v<File, ArchiveReader>) {
    if (!file.has_value("automatic")) return;
  } else if (tree.empty()) {
    return;
  }
  file.value("automatic", tree.automatic);
  file.value("clear", tree.clear);
  file.value("alternative", tree.alternative);
  file.array("split_part", tree.divided);
  file.array("split_evidence", tree.evidence);
  file.array("part_cluster", tree.clusters);
}

/// A file has this attribute only if it is not empty.
template <class File>
void transfer_missing(File& file, auto& missing) {
  if constexpr (std::is_same_v<File, ArchiveReader>) {
    if (file.has_value("missing")) file.value("missing", missing);
  } else if (!missing.empty()) {
    file.value("missing", missing);
  }
}

/// Writes or reads the whole file, so that its layout is stated only once.
void transfer(auto& file, auto& result, auto& flat, int version) {
  transfer_columns(file, result.classes, result.scaling, flat);

  transfer_stream_options(file, result);
  transfer_missing(file, result.missing);
  for_each_peaks_option(result.peaks_options,
                        [&](const char* name, auto& option) { file.value(name, option); });

  transfer_time_column(file, result.time);
  file.value("from", result.coverage.from);
  file.value("to", result.coverage.to);
  file.value("missing_points", result.coverage.missing_points);

  transfer_micro_clusters(file, result.micro, version);
  file.value("mean_weight", result.micro.mean_weight);
  transfer_absorption(file, result.micro.absorption);

  file.enter("peaks");
  file.value("cutoff", result.macro.cutoff);
  file.array("density", result.macro.density);
  file.array("distance", result.macro.distance);
  file.array("cluster", result.macro.cluster);
  file.array("outlier", result.macro.outlier);
  file.array("reach", result.macro.reach);
  file.array("centres", result.macro.centres);
  transfer_tree(file, result.macro.tree);
  if (version < 2) return;
  file.array("id", result.ids);
  file.value("next_id", result.next_id);
}

}  // namespace

void write_model(const StreamResult& result, const OutputFile& out, const std::string& name) {
  write_model_file(result, format, out, name, [&](auto& file, auto& flat, int version) {
    transfer(file, result, flat, version);
  });
}

StreamResult read_stream_model(const std::string& path) {
  return read_model_file<StreamResult>(
      path, format, [](auto&... parts) { transfer(parts...); }, [](StreamResult& /*result*/) {});
}

}  // namespace shoal::io
