#pragma once

#include "absorber.hpp"

namespace shoal::detail {

/// Starts empty micro-clusters at leftover rows, and points each leftover to its nearest cluster.
class Seeder {
 public:
  /// At most `room` clusters are started at a time.
  Seeder(const ExecutionSpace& exec, int max_rows, int room, int dims, std::uint64_t seed);

  /// Whether each of that many leftovers gets a cluster of its own.
  [[nodiscard]] bool seeds_all(int leftovers) const { return leftovers <= room_; }

  /// If there are too many leftovers, seeds are drawn in rounds as in k-means||: a row's chance
  /// goes with its squared distance from every cluster so far, so a far row is seldom missed.
  template <class T>
  void seed(const Batch<T>& leftovers, const Nearest& nearest, int rounds, ClusterStorage& storage,
            std::int64_t& next_id);

 private:
  /// Of the rows that the ranks propose, lists in `chosen_` the `wanted` with the least keys, in
  /// the order of the stream, and with -1 for another rank's. Without keys, all are equal.
  void elect(const Deal& deal, const int* rows, const int* keys, int count, int wanted);

  ExecutionSpace exec_;
  int room_;
  std::uint64_t seed_;
  Vector<int> keys_;
  Vector<int> chosen_;
  Vector<int> chosen_keys_;
  CentreSearch search_;
};

}  // namespace shoal::detail
