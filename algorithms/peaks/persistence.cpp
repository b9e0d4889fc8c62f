#include "persistence.hpp"

#include <cmath>

#include "rule.hpp"

namespace shoal::detail {
namespace {

/// Whether there is more than one cluster: by the deepest valley, or by the three deepest together.
/// Real valleys gain evidence with more rows, so a larger sample can afford a stricter test.
bool has_valleys(const Dendrogram& tree, const Sample& sample) {
  const double strictness =
      std::pow(std::clamp(sample.distinct_rows / 200, 1.0, 5.0), rule::strictness_by_observations);
  std::vector<double> evidence(3, rule::no_evidence);
  for (int node = 0; node < tree.size(); ++node) evidence.push_back(tree[node].evidence);
  std::ranges::partial_sort(evidence, evidence.begin() + 3, std::greater());
  return evidence[0] > strictness * rule::significant ||
         (evidence[0] + evidence[1] + evidence[2]) / 3 > strictness * rule::jointly_significant;
}

}  // namespace

std::vector<bool> lasting_splits(const Dendrogram& tree, const Sample& sample) {
  // With many rows to a point, even a slight dent is significant, so the thresholds are higher.
  constexpr double few_observations = 5;
  const double certain =
      rule::certain * (1 + std::pow(sample.observations_per_point / few_observations, 2));
  const double least =
      rule::no_evidence * (1 + (sample.observations_per_point - 1) / rule::most_observations);
  // Even spacing lets a faint valley show, but does not make a dent in a shape any less of a dent.
  const auto evidence = [&](int node) { return tree[node].evidence * sample.dispersion; };
  const auto threshold = [&](int node) {
    return std::log(std::clamp(evidence(node), least, certain));
  };

  std::vector<bool> splits(tree.size());
  // For each node, the most that the clusters within it can last, in rows times thresholds.
  std::vector<double> within(tree.size());
  const auto choose = [&](int node, double end) {
    const double own = tree[node].rows * (end - threshold(node));
    splits[node] = !tree[node].is_leaf() && (within[node] > own || evidence(node) >= certain);
    return splits[node] ? within[node] : own;
  };
  for (int node = 0; node < tree.size(); ++node) {
    if (tree[node].is_leaf()) continue;
    for (const int child : tree[node].children) within[node] += choose(child, threshold(node));
  }
  splits.back() = has_valleys(tree, sample);
  return splits;
}

}  // namespace shoal::detail
