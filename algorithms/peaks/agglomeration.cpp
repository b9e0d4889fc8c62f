#include "agglomeration.hpp"

#include <numeric>

#include "rule.hpp"

namespace shoal::detail {

void Agglomeration::Border::orient() {
  if (nodes[0] < nodes[1]) return;
  std::swap(nodes[0], nodes[1]);
  std::swap(contact[0], contact[1]);
}

void Agglomeration::Border::absorb(const Border& other) {
  strength += other.strength;
  evidence = std::min(evidence, other.evidence);
  if (other.height <= height) return;
  height = other.height;
  contact = other.contact;
}

Agglomeration::Agglomeration(std::vector<Group> groups, const Graph& graph,
                             const SampleStatistics& sample, ValleyTest& test)
    : test_(test), tree_(sample.weights) {
  const std::vector<int> labels = labels_of(groups);
  std::vector<int> place(groups.size(), -1);
  for (Group& group : groups) {
    const auto first = static_cast<int>(borders_.size());
    for (const int i : group) {
      graph.each_link(i, [&](const Link& link) {
        const int other = labels[link.to];
        if (other == labels[i]) return;
        Border border{{labels[i], other}, {i, link.to}, link.strength, link.height};
        border.orient();
        if (place[other] >= first) return borders_[place[other]].absorb(border);
        place[other] = static_cast<int>(borders_.size());
        borders_.push_back(border);
      });
    }
    tree_.add_leaf(std::move(group));
  }
  combine_borders();
}

std::vector<Group> Agglomeration::join_up_to(double evidence) {
  while (run_round(evidence, false)) {
  }
  std::vector<int> roots(tree_.size());
  std::iota(roots.begin(), roots.end(), 0);
  for (int node = 0; node < tree_.size(); ++node) {
    if (tree_[node].is_leaf()) continue;
    for (const int child : tree_[node].children) roots[child] = -1;
  }
  std::erase(roots, -1);
  return tree_.points_of(roots);
}

Dendrogram Agglomeration::join_all(double evidence) && {
  while (run_round(evidence, true)) {
  }
  return std::move(tree_);
}

bool Agglomeration::run_round(double limit, bool all) {
  std::vector<int> chosen = mutual_choices(limit);
  const bool weak = !chosen.empty();
  if (!weak && all) chosen = mutual_choices({});
  if (chosen.empty()) return false;
  if (!weak) {
    // A join may reveal a weak border, so far deeper valleys wait for a later round.
    const auto evidence = [&](int b) { return borders_[b].evidence; };
    const double least = evidence(std::ranges::min(chosen, {}, evidence));
    std::erase_if(chosen, [&](int b) { return evidence(b) > 2 * least; });
  }
  // If a test raises a border's evidence, it may no longer be the first choice, so it waits a
  // round.
  std::vector<double> limits;
  for (const int b : chosen) limits.push_back(weak ? limit : borders_[b].evidence);
  test(chosen);
  std::vector<int> passed;
  for (std::size_t c = 0; c < chosen.size(); ++c) {
    if (borders_[chosen[c]].evidence <= limits[c]) passed.push_back(chosen[c]);
  }
  if (!passed.empty()) join(passed);
  return true;
}

std::vector<int> Agglomeration::mutual_choices(std::optional<double> limit) const {
  // A border's affinity is its average linkage times the height of its contact. The linkage keeps
  // the groups of similar size, and the height makes dense parts join before the sparse ones
  // between them.
  std::vector<double> affinity(borders_.size());
  std::vector<double> closest(tree_.size());
  for (std::size_t b = 0; b < borders_.size(); ++b) {
    const auto [first, second] = borders_[b].nodes;
    affinity[b] =
        borders_[b].strength / tree_[first].rows / tree_[second].rows * borders_[b].height;
    if (borders_[b].evidence > rule::certain) continue;
    for (const int node : {first, second}) closest[node] = std::max(closest[node], affinity[b]);
  }
  const auto score = [&](int b) { return limit ? affinity[b] : -borders_[b].evidence; };
  std::vector<int> choice(tree_.size(), -1);
  for (int b = 0; b < std::ssize(borders_); ++b) {
    const auto [first, second] = borders_[b].nodes;
    if (limit && borders_[b].evidence > *limit) continue;
    // A group far heavier than the other cannot ask for the join, since it would accept any stray.
    const auto wants = [&](int node, int other) {
      return tree_[node].rows <= 2 * tree_[other].rows &&
             affinity[b] >= rule::least_affinity * closest[node];
    };
    if (!wants(first, second) && !wants(second, first)) continue;
    for (const int node : {first, second}) {
      if (choice[node] < 0 || score(b) > score(choice[node])) choice[node] = b;
    }
  }
  std::vector<int> mutual;
  for (int node = 0; node < tree_.size(); ++node) {
    const int b = choice[node];
    if (b >= 0 && borders_[b].nodes[0] == node && choice[borders_[b].nodes[1]] == b) {
      mutual.push_back(b);
    }
  }
  return mutual;
}

void Agglomeration::test(const std::vector<int>& borders) {
  std::vector<Border*> untested;
  for (const int b : borders) {
    Border& border = borders_[b];
    if (border.tested) continue;
    test_.add(tree_.points_of(border.nodes[0]), tree_.points_of(border.nodes[1]), border.contact[0],
              border.contact[1]);
    untested.push_back(&border);
  }
  const std::vector<double> found = test_.results();
  for (std::size_t t = 0; t < found.size(); ++t) {
    untested[t]->evidence = std::max(untested[t]->evidence, found[t]);
    untested[t]->tested = true;
  }
}

void Agglomeration::join(const std::vector<int>& borders) {
  std::vector<int> parent(tree_.size(), -1);
  for (const int b : borders) {
    const auto [first, second] = borders_[b].nodes;
    parent[first] = parent[second] =
        tree_.join(first, second, borders_[b].evidence, borders_[b].contact);
  }
  for (Border& border : borders_) {
    for (int& node : border.nodes) {
      if (parent[node] < 0) continue;
      node = parent[node];
      border.tested = false;
    }
    border.orient();
  }
  combine_borders();
}

/// Leaves one border for each pair of distinct nodes. A counting sort brings together those of each
/// lower node.
void Agglomeration::combine_borders() {
  std::vector<int> start(tree_.size() + 1);
  for (const Border& border : borders_) ++start[border.nodes[0] + 1];
  std::partial_sum(start.begin(), start.end(), start.begin());
  std::vector<int> order(borders_.size());
  for (int b = 0; b < std::ssize(borders_); ++b) order[start[borders_[b].nodes[0]]++] = b;

  std::vector<Border>& combined = spare_;
  combined.clear();
  std::vector<int> place(tree_.size(), -1);
  for (const int b : order) {
    const Border& border = borders_[b];
    if (border.nodes[0] == border.nodes[1]) continue;
    int& known = place[border.nodes[1]];
    if (known >= 0 && combined[known].nodes[0] == border.nodes[0]) {
      combined[known].absorb(border);
    } else {
      known = static_cast<int>(combined.size());
      combined.push_back(border);
    }
  }
  std::swap(borders_, combined);
}

}  // namespace shoal::detail
