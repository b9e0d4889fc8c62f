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

/// Each lasting valley lies between two clusters, and together they span all the clusters. They are
/// closed again from the least important on, so that a small cluster that stands far off does not
/// come before a valley between two large ones.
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
    const Split& split =
        splits_.emplace_back(make_split(part[node], tree_[node].children, evidence));
    part[split.nodes[0]] = split.part;
    part[split.nodes[1]] = static_cast<int>(splits_.size());
  }
  for (const int node : clusters) unplanned_.emplace_back(part[node], node);
  automatic_means_ = k_means_.means(groups(static_cast<int>(clusters.size())));
}

const SplitOrder::Split* SplitOrder::split_into(int clusters) {
  while (std::ssize(splits_) < clusters - 1) {
    plan_new_parts();
    if (planned_.empty()) return nullptr;
    take_next();
  }
  return &splits_[clusters - 2];
}

std::vector<Group> SplitOrder::groups(int clusters) const {
  std::vector<int> nodes = {root_};
  for (const Split& split : std::span(splits_).first(clusters - 1)) {
    nodes[split.part] = split.nodes[0];
    nodes.push_back(split.nodes[1]);
  }
  return tree_.points_of(nodes);
}

SplitOrder::Split SplitOrder::make_split(int part, std::array<int, 2> nodes,
                                         double evidence) const {
  if (tree_[nodes[0]].rows < tree_[nodes[1]].rows) std::swap(nodes[0], nodes[1]);
  return {part, nodes, evidence, 0};
}

void SplitOrder::take_next() {
  const Split& split = splits_.emplace_back(planned_.top());
  planned_.pop();
  unplanned_.emplace_back(split.part, split.nodes[0]);
  unplanned_.emplace_back(static_cast<int>(splits_.size()), split.nodes[1]);
}

/// A part may be split where it was joined, or by k-means unless that join crossed a real valley.
void SplitOrder::plan_new_parts() {
  std::vector<Split> candidates;
  std::vector<int> parts;
  std::vector<int> nodes;
  for (const auto& [part, node] : std::exchange(unplanned_, {})) {
    const Dendrogram::Node& whole = tree_[node];
    if (!whole.is_leaf()) candidates.push_back(make_split(part, whole.children, whole.evidence));
    if (whole.evidence > rule::significant) continue;
    parts.push_back(part);
    nodes.push_back(node);
  }
  auto part = parts.begin();
  for (Bisection& cut : splitter_.bisect(tree_.points_of(nodes))) {
    const int own = *part++;
    if (!cut.divides()) continue;
    const int first = tree_.add_leaf(std::move(cut.halves[0]));
    candidates.push_back(
        make_split(own, {first, tree_.add_leaf(std::move(cut.halves[1]))}, cut.evidence));
  }

  nodes.clear();
  for (const Split& split : candidates) std::ranges::copy(split.nodes, std::back_inserter(nodes));
  const std::vector<GroupMean> means = k_means_.means(tree_.points_of(nodes));
  for (std::size_t c = 0; c < candidates.size(); ++c) {
    const GroupMean& first = means[2 * c];
    const GroupMean& second = means[2 * c + 1];
    const double gain = squared_distance(first, second) / (1 / first.rows + 1 / second.rows);
    candidates[c].priority = gain * (1 + candidates[c].evidence);
  }
  std::ranges::stable_sort(
      candidates, {}, [](const Split& split) { return std::pair(split.part, -split.priority); });
  for (std::size_t c = 0; c < candidates.size(); ++c) {
    if (c == 0 || candidates[c].part != candidates[c - 1].part) planned_.push(candidates[c]);
  }
}

}  // namespace shoal::detail
