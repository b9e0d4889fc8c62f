#include "persistence.hpp"

#include <cmath>

#include "rule.hpp"

namespace shoal::detail {
namespace {

/// Tells whether there is more than one cluster, by the deepest valley or by the three deepest
/// together. Real valleys gain evidence with more rows, so a larger sample can afford a stricter
/// test.
bool has_valleys(const Dendrogram& tree, const SampleStatistics& sample) {
  // The test tightens from 200 rows up to five times as many.
  constexpr int lenient_rows = 200;
  constexpr double most_multiple = 5.0;
  const double strictness =
      std::pow(std::clamp(sample.distinct_rows / lenient_rows, 1.0, most_multiple),
               rule::strictness_by_observations);
  std::vector<double> evidence(3, rule::no_evidence);
  for (int node = 0; node < tree.size(); ++node) evidence.push_back(tree[node].evidence);
  std::ranges::partial_sort(evidence, evidence.begin() + 3, std::greater());
  return evidence[0] > strictness * rule::significant ||
         (evidence[0] + evidence[1] + evidence[2]) / 3 > strictness * rule::jointly_significant;
}

}  // namespace

std::vector<bool> lasting_splits(const Dendrogram& tree, const SampleStatistics& sample) {
  // With many rows to a point, even a slight dent is significant, so the thresholds are higher.
  constexpr double few_observations = 5;
  const double certain =
      rule::certain * (1 + std::pow(sample.observations_per_point / few_observations, 2));
  const double least =
      rule::no_evidence * (1 + (sample.observations_per_point - 1) / rule::most_observations);
  // The gain in evidence from evenly spaced rows is undone here. It helps to detect a faint valley,
  // but does not make a dent in a shape a better border.
  const auto evidence = [&](int node) { return tree[node].evidence * sample.dispersion; };
  const auto threshold = [&](int node) {
    return std::log(std::clamp(evidence(node), least, certain));
  };

  std::vector<bool> splits(tree.size());
  // This holds for each node the greatest persistence of any clusters within it, measured in rows
  // times the range of thresholds.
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
