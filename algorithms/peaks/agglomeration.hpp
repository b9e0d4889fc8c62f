#pragma once

// Joins groups of points that touch. Groups with no valley between them go first, the closest
// first. The rest follow, the weakest valley first. In each round, two groups that choose each
// other are joined, and the valley tests of a round run together.

#include "graph.hpp"
#include "valleys.hpp"

namespace shoal::detail {

class Agglomeration {
 public:
  /// Starts from these groups, which hold each point once.
  Agglomeration(std::vector<Group> groups, const Graph& graph, const SampleStatistics& sample,
                ValleyTest& test);

  /// Joins groups until each border has more than this evidence. Returns the groups that remain.
  std::vector<Group> join_up_to(double evidence);

  /// Joins all groups into one tree, whose last node is the root. Borders with more than this
  /// evidence wait until no weaker one can be joined.
  Dendrogram join_all(double evidence) &&;

 private:
  /// Sums up all the links between two nodes.
  struct Border {
    std::array<int, 2> nodes;    ///< the lower first
    std::array<int, 2> contact;  ///< the ends of the highest link, in the same order
    double strength;             ///< the sum over the links
    double height;               ///< that of the highest link
    /// Until the border is tested, this is the least evidence of the borders that it was made of.
    /// The test cannot lower it, so a valley is not forgotten when the groups on its sides grow.
    double evidence = 0;
    bool tested = false;

    void orient();
    void absorb(const Border& other);
  };

  /// Tests and joins one round of pairs. Returns false if no border is left that could be joined.
  bool run_round(double limit, bool all);
  /// Returns the borders that are the first choice of both their nodes. With a limit, a node
  /// chooses the border of most affinity among those with at most that evidence. Without one, it
  /// chooses the border of least evidence.
  [[nodiscard]] std::vector<int> mutual_choices(std::optional<double> limit) const;
  void test(const std::vector<int>& borders);
  void join(const std::vector<int>& borders);
  void combine_borders();

  ValleyTest& test_;
  Dendrogram tree_;
  std::vector<Border> borders_;
  std::vector<Border> spare_;  ///< memory for the next list of borders
};

}  // namespace shoal::detail
