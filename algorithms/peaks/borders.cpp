#include "borders.hpp"

#include <map>
#include <shoal/nearest.hpp>

namespace shoal::detail {
namespace {

constexpr int smoothing_passes = 2;
constexpr int lloyd_iterations = 15;

/// Holds a label for each point, and refuses any move that would leave a label without points.
class Labels {
 public:
  explicit Labels(const std::vector<Group>& groups) : labels_(labels_of(groups)) {
    for (const Group& group : groups) sizes_.push_back(group.size());
  }

  [[nodiscard]] const std::vector<int>& all() const { return labels_; }

  /// Returns whether the point moved.
  bool move(int i, int label) {
    if (label == labels_[i] || sizes_[labels_[i]] == 1) return false;
    --sizes_[labels_[i]];
    ++sizes_[label];
    labels_[i] = label;
    return true;
  }

 private:
  std::vector<int> labels_;
  std::vector<std::size_t> sizes_;
};

std::vector<int> nearest_means(const ExecutionSpace& exec, const WeightedPoints& points,
                               const std::vector<GroupMean>& means) {
  std::vector<double> values;
  for (const GroupMean& group : means) std::ranges::copy(group.mean, std::back_inserter(values));
  const auto centres =
      allocate<Matrix<double>>(exec, "shoal::peaks::means", means.size(), points.rows.dims);
  from_vector(exec, centres, values);
  const auto nearest = allocate<Vector<int>>(exec, "shoal::peaks::nearest_mean", points.count);
  NearestCentres search(exec, centres);
  search.find(points.rows.points(points.count), nearest, {});
  return to_vector(exec, nearest);
}

using LabelPair = std::pair<int, int>;
LabelPair pair_of(int a, int b) { return {std::min(a, b), std::max(a, b)}; }

/// For each pair of labels between which points would move, returns by how much the strength that
/// their border cuts would exceed its allowance, if those points alone moved.
std::map<LabelPair, double> excess_cuts(const std::vector<int>& now,
                                        const std::vector<int>& proposed, const Graph& graph,
                                        double most_cut_growth) {
  std::map<LabelPair, double> excess;
  const auto swap_of = [&](int i) { return pair_of(now[i], proposed[i]); };
  for (int i = 0; i < graph.points(); ++i) {
    graph.each_link(i, [&](const Link& link) {
      const int j = link.to;
      const int is_cut = now[i] != now[j] ? 1 : 0;
      const auto add = [&](int mover, int first, int second) {
        if (proposed[mover] == now[mover]) return;
        excess[swap_of(mover)] += link.strength * ((first != second ? 1 : 0) - is_cut);
      };
      if (is_cut != 0) excess[pair_of(now[i], now[j])] -= (most_cut_growth - 1) * link.strength;
      if (swap_of(i) == swap_of(j)) return add(i, proposed[i], proposed[j]);
      add(i, proposed[i], now[j]);
      add(j, now[i], proposed[j]);
    });
  }
  return excess;
}

/// Forbids any move of over half a group into one other group. Such a move may cut no links at all,
/// but it is a merge rather than a shift of the border.
void forbid_takeovers(const std::vector<int>& now, const std::vector<int>& proposed,
                      const std::vector<Group>& groups, std::map<LabelPair, double>& excess) {
  for (const Group& group : groups) {
    std::map<int, std::size_t> leaving;
    for (const int i : group) {
      if (proposed[i] == now[i] || 2 * ++leaving[proposed[i]] <= group.size()) continue;
      excess[pair_of(now[i], proposed[i])] = infinity<double>;
    }
  }
}

}  // namespace

std::vector<Group> smooth_borders(const std::vector<Group>& groups, const Graph& graph) {
  Labels labels(groups);
  std::vector<double> votes(groups.size());
  for (int pass = 0; pass < smoothing_passes; ++pass) {
    const std::vector<int> before = labels.all();
    for (int i = 0; i < graph.points(); ++i) {
      graph.each_link(i, [&](const Link& link) { votes[before[link.to]] += link.strength; });
      int winner = before[i];
      graph.each_link(i, [&](const Link& link) {
        if (votes[before[link.to]] > votes[winner]) winner = before[link.to];
      });
      graph.each_link(i, [&](const Link& link) { votes[before[link.to]] = 0; });
      labels.move(i, winner);
    }
  }
  return groups_of(labels.all());
}

std::vector<Group> straighten_borders(const ExecutionSpace& exec, std::vector<Group> groups,
                                      const WeightedPoints& points, const Graph& graph,
                                      KMeans& k_means, double most_cut_growth) {
  if (groups.size() == 1) return groups;
  Labels labels(groups);
  for (int iteration = 0; iteration < lloyd_iterations; ++iteration) {
    const std::vector<int> now = labels.all();
    const std::vector<int> proposed = nearest_means(exec, points, k_means.means(groups));
    if (proposed == now) break;
    std::map<LabelPair, double> excess = excess_cuts(now, proposed, graph, most_cut_growth);
    forbid_takeovers(now, proposed, groups, excess);
    bool moved = false;
    for (int i = 0; i < graph.points(); ++i) {
      if (proposed[i] == now[i] || excess[pair_of(now[i], proposed[i])] > 0) continue;
      moved = labels.move(i, proposed[i]) || moved;
    }
    if (!moved) break;
    groups = groups_of(labels.all());
  }
  return groups;
}

}  // namespace shoal::detail
