#pragma once

// The statistical test of the default rule, which measures the evidence of a valley of density
// between two groups that touch. Pairs are queued on the host, and tested together on the device.

#include "group_launcher.hpp"
#include "peaks_data.hpp"
#include "sample.hpp"

namespace shoal::detail {

/// A point of a group under test, and what has been measured of it.
struct GroupMember {
  int point;
  double squared;   ///< the squared distance from the contact
  double position;  ///< its place on the line, with its own pull on the line left out
  double lateral;   ///< the mean squared distance of its rows from the line
  double variance;  ///< of its rows along the line
};

class ValleyTest {
 public:
  ValleyTest(const ExecutionSpace& exec, const PeaksData& data, const SampleStatistics& sample)
      : data_(data), sample_(sample), launcher_(exec, data.points) {}

  /// Queues two groups, whose highest link goes from a point of the first to one of the second.
  void add(const Group& first, const Group& second, int from, int to);

  /// Returns the evidence of each pair that was queued since the last call, divided by
  /// SampleStatistics::chance. It is zero if one of the groups is too light to be a cluster.
  [[nodiscard]] std::vector<double> results();

 private:
  void launch();

  const PeaksData& data_;
  const SampleStatistics& sample_;
  GroupLauncher launcher_;
  Scratch<GroupMember> members_;
  Scratch<double> evidence_;
  std::vector<double> results_;
  std::vector<std::size_t> places_;  ///< the index in results_ of each task in the launcher
};

}  // namespace shoal::detail
