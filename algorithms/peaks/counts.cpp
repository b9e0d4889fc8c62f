#include "counts.hpp"

#include <shoal/moments.hpp>

#include "rule.hpp"

namespace shoal::detail {
namespace {

/// Two amounts of evidence within this factor of each other are alike.
constexpr double alike = 1.4;
/// Clusters form families if the families are this many times further apart than their members.
constexpr double family_distance = 3;
/// At most so many splits beyond the automatic count are searched for a second good count.
constexpr int most_ahead = 16;

/// Returns the count after making the next splits too, for as long as each has this much evidence.
int finer_count(SplitOrder& order, double evidence) {
  int count = order.automatic();
  for (; count < order.automatic() + most_ahead; ++count) {
    const SplitOrder::TreeSplit* const next = order.split_into(count + 1);
    if (next == nullptr || next->evidence < evidence) break;
  }
  return count;
}

/// Returns the count after undoing the last splits, for as long as each has less than this
/// evidence.
int coarser_count(const SplitOrder& order, double evidence) {
  int count = order.automatic();
  while (count > 1 && order.splits()[count - 2].evidence < evidence) --count;
  return count;
}

/// Returns the number of families that the automatic clusters form, or their own number if they
/// form none.
int family_count(const SplitOrder& order) {
  std::vector<GroupMean> parts = order.automatic_means();
  std::vector<double> squared(order.automatic() - 1);
  for (int s = order.automatic() - 2; s >= 0; --s) {
    GroupMean& kept = parts[order.splits()[s].part];
    const GroupMean& other = parts[s + 1];
    squared[s] = squared_distance(kept, other);
    const MomentUpdate update(kept.rows, other.rows);
    for (std::size_t k = 0; k < kept.mean.size(); ++k) update.join(kept.mean[k], other.mean[k]);
    kept.rows += other.rows;
  }
  std::vector<double> widest_from = squared;
  for (int s = order.automatic() - 3; s >= 0; --s) {
    widest_from[s] = std::max(widest_from[s], widest_from[s + 1]);
  }
  double narrowest = infinity<double>;
  for (int s = 0; s + 1 < std::ssize(squared); ++s) {
    narrowest = std::min(narrowest, squared[s]);
    if (narrowest > family_distance * family_distance * widest_from[s + 1]) return s + 2;
  }
  return order.automatic();
}

}  // namespace

int count_at_resolution(SplitOrder& order, double resolution) {
  const double squared = resolution * resolution;
  if (resolution < 1) return coarser_count(order, rule::significant / squared);
  int count = order.automatic();
  if (resolution == 1) return count;
  double squares = 0;
  for (const GroupMean& cluster : order.automatic_means()) squares += cluster.squares;
  for (const double least = squares / count / squared;; ++count) {
    const SplitOrder::TreeSplit* const next = order.split_into(count + 1);
    if (next == nullptr || next->priority < least) return count;
  }
}

ClusterTree describe_tree(SplitOrder& order, int clusters) {
  const int automatic = order.automatic();
  double weakest = automatic > 1 ? infinity<double> : rule::significant;
  for (int s = 0; s < automatic - 1; ++s) weakest = std::min(weakest, order.splits()[s].evidence);

  // The count is in doubt if an unused valley is about as deep as one that was used, or if a used
  // one is barely significant. Otherwise the alternative comes from unused valleys that are
  // certain, or else from families of clusters.
  ClusterTree tree{.automatic = automatic};
  int other = finer_count(order, std::max(weakest, rule::significant) / alike);
  if (other == automatic) other = coarser_count(order, rule::significant * alike);
  tree.clear = other == automatic;
  if (other == automatic) other = finer_count(order, rule::certain);
  if (other == automatic) other = family_count(order);
  if (other != automatic) tree.alternative = other;

  const std::size_t shown = std::max({clusters, automatic, other});
  for (const SplitOrder::TreeSplit& split :
       std::span(order.splits()).first(std::min(shown, order.splits().size()))) {
    tree.divided.push_back(split.part);
    tree.evidence.push_back(split.evidence / rule::significant);
  }
  return tree;
}

}  // namespace shoal::detail
