#pragma once

// Groups of points, and the binary tree in which the default rule records how it joined them.

#include <algorithm>
#include <array>
#include <vector>

namespace shoal::detail {

/// The indices of some points.
using Group = std::vector<int>;

/// Returns the groups of points that share a label, in the order of their labels. None is empty.
inline std::vector<Group> groups_of(const std::vector<int>& labels) {
  std::vector<Group> groups(std::ranges::max(labels) + 1);
  for (int i = 0; i < std::ssize(labels); ++i) groups[labels[i]].push_back(i);
  std::erase_if(groups, [](const Group& group) { return group.empty(); });
  return groups;
}

/// Returns for each point the index of its group. Every point must be in exactly one group.
inline std::vector<int> labels_of(const std::vector<Group>& groups) {
  std::size_t points = 0;
  for (const Group& group : groups) points += group.size();
  std::vector<int> labels(points);
  for (int g = 0; g < std::ssize(groups); ++g) {
    for (const int i : groups[g]) labels[i] = g;
  }
  return labels;
}

/// A tree of groups of points, joined in pairs. A node that join() makes comes after its children.
class Dendrogram {
 public:
  struct Node {
    double rows = 0;
    /// This is the evidence of the valley between its children, or of a deeper valley within them.
    /// It is zero for a leaf.
    double evidence = 0;
    std::array<int, 2> children = {-1, -1};
    std::array<int, 2> contact = {-1, -1};  ///< a point of each child, where the two touch
    Group points;                           ///< empty unless it is a leaf

    [[nodiscard]] bool is_leaf() const { return children[0] < 0; }
  };

  /// `weights`, which has an entry for each point, must outlive the tree.
  explicit Dendrogram(const std::vector<double>& weights) : weights_(&weights) {}

  [[nodiscard]] int size() const { return static_cast<int>(nodes_.size()); }
  [[nodiscard]] const Node& operator[](int node) const { return nodes_[node]; }

  /// These two return the new node.
  int add_leaf(Group points) {
    double rows = 0;
    for (const int i : points) rows += (*weights_)[i];
    nodes_.push_back({.rows = rows, .points = std::move(points)});
    return size() - 1;
  }
  int join(int first, int second, double evidence, std::array<int, 2> contact) {
    nodes_.push_back({nodes_[first].rows + nodes_[second].rows,
                      std::max({evidence, nodes_[first].evidence, nodes_[second].evidence}),
                      {first, second},
                      contact});
    return size() - 1;
  }

  [[nodiscard]] Group points_of(int node) const {
    Group points;
    for (std::vector<int> open = {node}; !open.empty();) {
      const Node& next = nodes_[open.back()];
      open.pop_back();
      points.insert(points.end(), next.points.begin(), next.points.end());
      if (!next.is_leaf()) open.insert(open.end(), next.children.begin(), next.children.end());
    }
    return points;
  }

  [[nodiscard]] std::vector<Group> points_of(const std::vector<int>& nodes) const {
    std::vector<Group> groups;
    groups.reserve(nodes.size());
    for (const int node : nodes) groups.push_back(points_of(node));
    return groups;
  }

 private:
  const std::vector<double>* weights_;
  std::vector<Node> nodes_;
};

}  // namespace shoal::detail
