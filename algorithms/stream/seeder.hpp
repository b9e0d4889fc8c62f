#pragma once

#include "absorber.hpp"

namespace shoal::detail {

/// How many leftovers become seeds.
struct SeedingPlan {
  int seeds;   ///< in the first round
  int growth;  ///< the factor from one round to the next
  /// The rounds end once the leftovers' squared distances from their nearest clusters add up to
  /// less.
  double tolerance;
};

/// Starts empty micro-clusters at leftover rows, and points each leftover to its nearest cluster.
class Seeder {
 public:
  /// At most `room` clusters are started at a time.
  Seeder(const ExecutionSpace& exec, int max_rows, int room, int dims, std::uint64_t seed);

  [[nodiscard]] int room() const { return room_; }

  /// Each leftover starts a cluster, and is counted for it.
  template <class T>
  void seed_all(const StepRows<T>& leftovers, const Nearest& nearest, const RowCounter& row_counter,
                ClusterStorage& storage, std::int64_t& next_id);

  /// Draws seeds in rounds as in k-means||: a row's chance goes with its squared distance from
  /// every cluster so far, so a far row is seldom missed. Returns the number of rounds. A row that
  /// is drawn in two of them leaves a cluster empty.
  template <class T>
  int seed_some(const StepRows<T>& leftovers, const Nearest& nearest, SeedingPlan plan,
                ClusterStorage& storage, std::int64_t& next_id);

 private:
  /// Of the rows that the ranks propose, lists in `chosen_` the `wanted` with the least keys, in
  /// the order of the stream, and with -1 for another rank's. Without keys, all are equal.
  void elect(const RankShare& deal, const int* rows, const int* keys, int count, int wanted);

  ExecutionSpace exec_;
  int room_;
  std::uint64_t seed_;
  Vector<int> keys_;
  Vector<int> chosen_;
  Vector<int> chosen_keys_;
  Mailbox<std::int64_t> share_;
  CentreSearch search_;
};

}  // namespace shoal::detail
