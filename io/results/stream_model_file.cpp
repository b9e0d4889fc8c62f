#include <shoal/errors.hpp>
#include <shoal/stream_result.hpp>

#include "model_file.hpp"
#include "reports.hpp"
#include "stream_layout.hpp"

namespace shoal::io {
namespace {

constexpr Format format = {"shoal stream model", 1};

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

/// Writes or reads the whole file, so that its layout is stated only once.
void transfer(auto& file, auto& model, auto& flat) {
  transfer_columns(file, model.classes, model.scaling, flat);

  transfer_stream_options(file, model);
  for_each_peaks_option(model.peaks_options,
                        [&](const char* name, auto& option) { file.value(name, option); });

  transfer_time_column(file, model.time);
  file.value("from", model.coverage.from);
  file.value("to", model.coverage.to);
  file.value("missing_points", model.coverage.missing_points);

  transfer_micro_clusters(file, model.micro);
  transfer_absorption(file, model.micro.absorption);

  file.enter("peaks");
  file.value("cutoff", model.macro.cutoff);
  file.array("density", model.macro.density);
  file.array("distance", model.macro.distance);
  file.array("cluster", model.macro.cluster);
  file.array("outlier", model.macro.outlier);
  file.array("reach", model.macro.reach);
  file.array("centres", model.macro.centres);
  transfer_tree(file, model.macro.tree);
}

}  // namespace

void write_model(const StreamResult& model, const OutputFile& out, const std::string& name) {
  write_model_file(model, format, out, name,
                   [&](auto& file, auto& flat) { transfer(file, model, flat); });
}

StreamResult read_stream_model(const std::string& path) {
  return read_model_file<StreamResult>(
      path, format, [](auto&... parts) { transfer(parts...); }, [](StreamResult& /*model*/) {});
}

}  // namespace shoal::io
