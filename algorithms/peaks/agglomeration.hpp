#pragma once

// Joins groups that touch: those with no valley between them first, the closest first, and then
// the rest, the weakest valley first. In each round, two groups that choose each other are joined,
// and the tests of a round run together.

#include "graph.hpp"
#include "valleys.hpp"

namespace shoal::detail {

class Agglomeration {
 public:
  /// Starts from these groups, which hold each point once.
  Agglomeration(std::vector<Group> groups, const Graph& graph, const Sample& sample,
                ValleyTest& test);

  /// Joins groups until each border has more than this evidence. Returns the groups that remain.
  std::vector<Group> join_up_to(double evidence);

  /// Joins all groups, of which those with more than this evidence wait. The last node is the root.
  Dendrogram join_all(double evidence) &&;

 private:
  /// All the links between two nodes.
  struct Border {
    std::array<int, 2> nodes;    ///< the lower first
    std::array<int, 2> contact;  ///< the ends of the highest link, in the same order
    double strength;
    double height;
    /// Until the border is tested, this is the least of the borders that it was made of, and the
    /// test cannot lower it. So a valley is not forgotten when the groups on its sides grow.
    double evidence = 0;
    bool tested = false;

    void orient();
    void absorb(const Border& other);
  };

  /// Returns false if no border is left that could be joined.
  bool run_round(double limit, bool all);
  /// The borders that are the first choice of both their nodes: of those up to `limit`, the one of
  /// most affinity; or, without a limit, the one of least evidence.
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
