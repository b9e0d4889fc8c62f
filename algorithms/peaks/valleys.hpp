#pragma once

// The one test of the default rule: is there a valley of density between two groups that touch?

#include "group_launcher.hpp"
#include "landscape.hpp"
#include "sample.hpp"

namespace shoal::detail {

/// A point of a group under test, and what has been measured of it.
struct Member {
  int point;
  double squared;   ///< the squared distance from the contact
  double position;  ///< on the line, as if the point had not helped to draw it
  double lateral;   ///< the mean squared distance of its rows from the line
  double variance;  ///< of its rows along the line
};

class ValleyTest {
 public:
  ValleyTest(const ExecutionSpace& exec, const Landscape& land, const Sample& sample)
      : land_(land), sample_(sample), launcher_(exec, land.points) {}

  /// Queues two groups, whose highest link goes from a point of the first to one of the second.
  void add(const Group& first, const Group& second, int from, int to);

  /// The evidence of each pair that was queued since the last call, over Sample::chance. It is
  /// zero if one of the groups is too light to be a cluster.
  [[nodiscard]] std::vector<double> results();

 private:
  void launch();

  const Landscape& land_;
  const Sample& sample_;
  GroupLauncher launcher_;
  Scratch<Member> members_;
  Scratch<double> evidence_;
  std::vector<double> results_;
  std::vector<std::size_t> places_;  ///< in results_, of the tasks that wait in the launcher
};

}  // namespace shoal::detail
