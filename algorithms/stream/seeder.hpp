#pragma once

// The stage of the online phase that follows absorption. A seed is a leftover row at which a new
// micro-cluster starts.

#include "absorber.hpp"

namespace shoal::detail {

/// Says how many leftovers become seeds.
struct SeedingPlan {
  int seeds;   ///< in the first round
  int growth;  ///< the factor from one round to the next
  /// The rounds end once the leftovers' squared distances from their nearest clusters add up to
  /// less than this.
  double tolerance;
};

/// Starts empty micro-clusters at leftover rows, and points each leftover to its nearest cluster.
class Seeder {
 public:
  /// At most `room` clusters are started at a time, and the storage holds `capacity`.
  Seeder(const ExecutionSpace& exec, int max_rows, int room, int capacity, int dims,
         std::uint64_t seed);

  [[nodiscard]] int room() const { return room_; }

  /// Starts a cluster at every leftover, and counts the row for it.
  template <class T>
  void seed_all(const StepRows<T>& leftovers, const Nearest& nearest, const RowCounter& row_counter,
                ClusterStorage& storage, std::int64_t& next_id);

  /// Draws seeds in rounds, as in k-means||. A row's chance grows with its squared distance from
  /// the nearest cluster so far, so a far row is seldom missed. Returns the number of rounds. A row
  /// that is drawn in two rounds leaves a cluster empty.
  template <class T>
  int seed_some(const StepRows<T>& leftovers, const Nearest& nearest, SeedingPlan plan,
                ClusterStorage& storage, std::int64_t& next_id);

 private:
  /// Picks, from the rows that all ranks propose, the `wanted` with the least keys. It lists them
  /// in `chosen_` in stream order, with -1 for a row of another rank. Null `keys` count as equal.
  void choose_across_ranks(const RankShare& rank_share, const int* rows, const int* keys, int count,
                           int wanted);

  ExecutionSpace exec_;
  int room_;
  std::uint64_t seed_;
  Vector<int> keys_;
  Vector<int> chosen_;
  Vector<int> chosen_keys_;
  Mailbox<std::int64_t> tolerance_used_;
  CentreSearch search_;
};

}  // namespace shoal::detail
