#include "split_order.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "rule.hpp"

namespace shoal::detail {

double squared_distance(const GroupMean& first, const GroupMean& second) {
  double sum = 0;
  for (std::size_t k = 0; k < first.mean.size(); ++k) {
    sum += (first.mean[k] - second.mean[k]) * (first.mean[k] - second.mean[k]);
  }
  return sum;
}

/// Each lasting valley lies between two clusters, and together the valleys span all the clusters.
/// The clusters are joined again across them, the least important valley first. So a small, distant
/// cluster is not split off before two large ones are separated.
SplitOrder::SplitOrder(Dendrogram tree, const std::vector<bool>& lasting, Splitter& splitter,
                       KMeans& k_means)
    : tree_(std::move(tree)), root_(tree_.size() - 1), splitter_(splitter), k_means_(k_means) {
  std::vector<int> valleys;
  std::vector<int> clusters;
  for (std::vector<int> open = {root_}; !open.empty();) {
    const int node = open.back();
    open.pop_back();
    (lasting[node] ? valleys : clusters).push_back(node);
    if (lasting[node]) std::ranges::copy(tree_[node].children, std::back_inserter(open));
  }
  std::ranges::stable_sort(valleys, {}, [&](int node) {
    const auto [first, second] = tree_[node].children;
    return tree_[node].evidence * std::sqrt(std::min(tree_[first].rows, tree_[second].rows));
  });

  const std::vector<int> labels = labels_of(tree_.points_of(clusters));
  std::vector<int> top(tree_.size() + valleys.size());
  std::iota(top.begin(), top.end(), 0);
  const auto top_of = [&](int point) {
    int node = clusters[labels[point]];
    while (top[node] != node) {
      top[node] = top[top[node]];
      node = top[node];
    }
    return node;
  };
  const int first_joined = tree_.size();
  for (const int valley : valleys) {
    const std::array<int, 2> contact = tree_[valley].contact;
    const int first = top_of(contact[0]);
    const int second = top_of(contact[1]);
    root_ = top[first] = top[second] = tree_.join(first, second, 0, contact);
  }

  std::vector<int> part(tree_.size());
  for (int node = root_; node >= first_joined; --node) {
    const double evidence = tree_[valleys[node - first_joined]].evidence;
    const TreeSplit& split =
        splits_.emplace_back(make_split(part[node], tree_[node].children, evidence, 0));
    part[split.nodes[0]] = split.part;
    part[split.nodes[1]] = static_cast<int>(splits_.size());
  }
  for (const int node : clusters) unplanned_.emplace_back(part[node], node);
  automatic_means_ = k_means_.means(groups(static_cast<int>(clusters.size())));
}

const SplitOrder::TreeSplit* SplitOrder::split_into(int clusters) {
  while (std::ssize(splits_) < clusters - 1) {
    plan_new_parts();
    if (planned_.empty()) return nullptr;
    take_next();
  }
  return &splits_[clusters - 2];
}

std::vector<Group> SplitOrder::groups(int clusters) const {
  std::vector<int> nodes = {root_};
  for (const TreeSplit& split : std::span(splits_).first(clusters - 1)) {
    nodes[split.part] = split.nodes[0];
    nodes.push_back(split.nodes[1]);
  }
  return tree_.points_of(nodes);
}

SplitOrder::TreeSplit SplitOrder::make_split(int part, std::array<int, 2> nodes, double evidence,
                                             double gain) const {
  if (tree_[nodes[0]].rows < tree_[nodes[1]].rows) std::swap(nodes[0], nodes[1]);
  return {part, nodes, evidence, gain * (1 + evidence)};
}

void SplitOrder::take_next() {
  const TreeSplit& split = splits_.emplace_back(planned_.top());
  planned_.pop();
  unplanned_.emplace_back(split.part, split.nodes[0]);
  unplanned_.emplace_back(static_cast<int>(splits_.size()), split.nodes[1]);
}

/// Plans the best split of each new part, which either cuts it by k-means or undoes its join. The
/// means of rings and spirals say nothing, so undoing a join is credited with the gain of a k-means
/// cut whose halves are equally balanced.
void SplitOrder::plan_new_parts() {
  const std::vector<std::pair<int, int>> parts = std::exchange(unplanned_, {});
  std::vector<Group> groups;
  groups.reserve(parts.size());
  for (const auto& [part, node] : parts) groups.push_back(tree_.points_of(node));
  std::vector<Bisection> cuts = splitter_.bisect(groups);
  groups.clear();
  for (const Bisection& cut : cuts) {
    if (cut.divides()) groups.insert(groups.end(), cut.halves.begin(), cut.halves.end());
  }
  const std::vector<GroupMean> means = k_means_.means(groups);

  auto half = means.begin();
  for (std::size_t p = 0; p < parts.size(); ++p) {
    if (!cuts[p].divides()) continue;
    const auto [part, node] = parts[p];
    const double gain = squared_distance(half[0], half[1]) / (1 / half[0].rows + 1 / half[1].rows);
    half += 2;
    const int first = tree_.add_leaf(std::move(cuts[p].halves[0]));
    const int second = tree_.add_leaf(std::move(cuts[p].halves[1]));
    TreeSplit best = make_split(part, {first, second}, cuts[p].evidence, gain);
    if (const Dendrogram::Node& whole = tree_[node]; !whole.is_leaf()) {
      const double share = tree_[whole.children[0]].rows / whole.rows;
      best = std::max(
          best, make_split(part, whole.children, whole.evidence, gain * 4 * share * (1 - share)));
    }
    planned_.push(best);
  }
}

}  // namespace shoal::detail
