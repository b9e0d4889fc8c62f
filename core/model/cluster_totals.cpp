#include <algorithm>
#include <shoal/cluster_totals.hpp>
#include <shoal/errors.hpp>
#include <shoal/moments.hpp>

namespace shoal {

void validate(const StreamModel& model, const MacroClusters& macro) {
  model.validate();
  const std::size_t size = model.size();
  const auto all_below = [](const std::vector<int>& indices, std::size_t end) {
    return std::ranges::all_of(indices, [&](int i) { return static_cast<std::size_t>(i) < end; });
  };
  if (macro.density.size() != size || macro.distance.size() != size ||
      macro.cluster.size() != size || macro.outlier.size() != size || macro.reach.size() != size ||
      !all_below(macro.cluster, macro.centres.size()) || !all_below(macro.centres, size)) {
    throw DataError("the clusters do not fit the micro-clusters");
  }
  const ClusterTree& tree = macro.tree;
  if (tree.empty()) return;
  bool fits = tree.clusters.size() == macro.centres.size() &&
              all_below(tree.clusters, macro.centres.size()) &&
              tree.evidence.size() == tree.divided.size() &&
              tree.divided.size() + 1 >= tree.clusters.size();
  for (int s = 0; s < std::ssize(tree.divided); ++s) {
    fits = fits && tree.divided[s] >= 0 && tree.divided[s] <= s;
  }
  if (!fits) throw DataError("the tree does not fit the clusters");
}

ClusterTotals cluster_totals(const StreamModel& model, const MacroClusters& macro) {
  validate(model, macro);
  const std::size_t clusters = macro.centres.size();
  const std::vector<std::int64_t> zeros(clusters);
  ClusterTotals totals = {std::vector<double>(clusters),
                          std::vector<double>(clusters),
                          zeros,
                          std::vector<double>(clusters * model.dims),
                          std::vector<std::int64_t>(clusters * model.classes),
                          zeros};
  for (std::size_t i = 0; i < model.size(); ++i) {
    const std::size_t cluster = macro.cluster[i];
    const MomentUpdate update(totals.weight[cluster], model.weight[i]);
    totals.rows[cluster] += model.count[i];
    totals.outlier_rows += macro.outlier[i] != 0 ? model.count[i] : 0;
    totals.weight[cluster] += model.weight[i];
    totals.outlier_weight[cluster] += macro.outlier[i] != 0 ? model.weight[i] : 0;
    totals.micro_clusters[cluster] += 1;
    for (int k = 0; k < model.dims; ++k) {
      update.join(totals.centroid[cluster * model.dims + k], model.centroid[i * model.dims + k]);
    }
    for (int c = 0; c < model.classes; ++c) {
      totals.class_counts[cluster * model.classes + c] += model.class_counts[i * model.classes + c];
    }
  }
  return totals;
}

}  // namespace shoal
