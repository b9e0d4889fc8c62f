#include "default_rule.hpp"

#include <shoal/errors.hpp>

#include "agglomeration.hpp"
#include "borders.hpp"
#include "counts.hpp"
#include "persistence.hpp"
#include "rule.hpp"

namespace shoal::detail {

Partition part_by_valleys(const ExecutionSpace& exec, const PeaksData& data,
                          const SampleStatistics& sample, const PeaksOptions& options) {
  const Graph graph = link_points(exec, data, sample.least_rows);
  ValleyTest test(exec, data, sample);
  KMeans k_means(exec, data.points, data.near.influence);
  Splitter splitter(graph, k_means, test);

  std::vector<Group> pieces = groups_of(graph.basins());
  pieces = Agglomeration(std::move(pieces), graph, sample, test).join_up_to(rule::no_evidence);
  pieces = splitter.split_at_valleys(std::move(pieces), rule::some_evidence);
  pieces = smooth_borders(pieces, graph);
  Dendrogram tree =
      Agglomeration(std::move(pieces), graph, sample, test).join_all(rule::some_evidence);
  const std::vector<bool> lasting = lasting_splits(tree, sample);
  SplitOrder order(std::move(tree), lasting, splitter, k_means);

  const int clusters =
      options.clusters ? *options.clusters : count_at_resolution(order, options.resolution);
  if (clusters > 1 && order.split_into(clusters) == nullptr) {
    throw DataError("the micro-clusters are too close together to make " +
                    std::to_string(clusters) + " clusters");
  }
  const double growth = rule::most_cut_growth * (clusters > order.automatic() ? 2 : 1);
  return {straighten_borders(exec, order.groups(clusters), data.points, graph, k_means, growth),
          describe_tree(order, clusters)};
}

}  // namespace shoal::detail
