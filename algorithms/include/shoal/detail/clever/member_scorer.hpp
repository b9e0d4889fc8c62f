#pragma once

// Scores the neighbours of a fitness that needs a region's members. Regions are formed
// incrementally, and only those that change are listed and rewarded.

#include <shoal/detail/clever/formation.hpp>
#include <shoal/fitness.hpp>

namespace shoal::detail::climb::inline SHOAL_ABI {

/// Holds an object's region in a neighbour, as a column of the batch, and its key to the
/// representative.
struct Membership {
  int column;
  double key;
};

/// Writes the objects that change region into each neighbour's copy of the memberships, and flags
/// the records of the regions that they leave and join.
struct MembershipRecorder {
  Membership* memberships;  ///< for each neighbour, by row
  int objects;

  [[nodiscard]] static std::int64_t scratch_words(const Batch& /*batch*/) { return 0; }

  template <class M>
  KOKKOS_FUNCTION void open(const StagedTile<M>& /*tile*/, const Batch& /*batch*/,
                            double* /*scratch*/) const {}

  template <class M>
  KOKKOS_FORCEINLINE_FUNCTION void record(const StagedTile<M>& tile, const Batch& batch, int number,
                                          int /*replica*/, double* /*scratch*/) const {
    tile.each_object([&](int slot, int i) {
      const int owner = static_cast<int>(tile.after.owners[slot]);
      const int old = static_cast<int>(tile.before.owners[slot]);
      if (owner == old || owner == nobody_mark || old == nobody_mark) return;
      const int column = batch.column_of(owner);
      memberships[std::int64_t{number} * objects + tile.rows()[i]] = {column,
                                                                      tile.after.keys[slot]};
      for (const int changed : {column, batch.column_of(old)}) {
        Kokkos::atomic_store(batch.record(number, changed), std::int64_t{1});
      }
    });
  }
};

/// Starts each neighbour's memberships as a copy of those of the current solution.
struct CopyMemberships {
  Ownership ownership;
  Solution current;
  Membership* memberships;
  int objects;
  int copies;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const int row = static_cast<int>(i);
    const Membership membership{Kokkos::min(ownership.region(current, row), current.size - 1),
                                ownership.key(row)};
    for (std::int64_t copy = 0; copy < copies; ++copy)
      memberships[copy * objects + row] = membership;
  }
};

/// Lists the members of a neighbour's changed regions, and rewards those regions. The lists come
/// from a counting sort, in which each lane takes a run of rows.
template <class M, class F>
struct RewardMembers {
  M metric;
  F fitness;
  Solution current;
  Batch batch;
  int objects;
  const Membership* memberships;
  int* members;
  double* distances;
  int* cursors;  ///< for each neighbour and column, one for each lane
  int min_size;

  KOKKOS_FUNCTION void operator()(const Worker& worker, int number) const {
    const Neighbour neighbour{current.size, batch.edits[number]};
    const std::int64_t offset = std::int64_t{number} * objects;
    list_members(worker, number, neighbour.columns());

    double* const rewards = batch.rewards_of(number);
    worker.each(neighbour.columns(), [&](int column) {
      const int index = neighbour.index_of(column);
      if (index < 0) return;
      const int first = column == 0 ? 0 : cursor(number, column - 1, Worker::lanes - 1);
      const Members region{cursor(number, column, Worker::lanes - 1) - first,
                           members + offset + first, distances + offset + first};
      if (!changed(number, column)) {
        rewards[index] = current.rewards[column];
      } else {
        rewards[index] = region.size == 0 ? double{ruled_out}
                                          : earned(checked_reward(fitness.reward(region)),
                                                   region.size, min_size);
      }
      *batch.record(number, column) = region.size;
    });
    if (worker.leads()) batch.fitness[number] = total_reward(rewards, neighbour.size());
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION bool changed(int number, int column) const {
    return batch.fresh || column >= current.size || *batch.record(number, column) != 0;
  }
  [[nodiscard]] KOKKOS_FUNCTION int& cursor(int number, int column, int lane) const {
    return cursors[(std::int64_t{number} * batch.columns + column) * Worker::lanes + lane];
  }

  /// Sorts the members by region, and leaves each cursor at the end of its run of members.
  KOKKOS_FUNCTION void list_members(const Worker& worker, int number, int columns) const {
    const std::int64_t offset = std::int64_t{number} * objects;
    const int lane = worker.lane();
    const int share = static_cast<int>(divide_up(objects, Worker::lanes));
    const int end = Kokkos::min(objects, (lane + 1) * share);
    for (int column = 0; column < columns; ++column) cursor(number, column, lane) = 0;
    for (int row = lane * share; row < end; ++row)
      ++cursor(number, memberships[offset + row].column, lane);
    worker.barrier();
    if (worker.leads()) {
      int* const counts = &cursor(number, 0, 0);
      for (int i = 0, before = 0; i < columns * Worker::lanes; ++i) {
        const int count = counts[i];
        counts[i] = before;
        before += count;
      }
    }
    worker.barrier();
    for (int row = lane * share; row < end; ++row) {
      const Membership membership = memberships[offset + row];
      const std::int64_t at = offset + cursor(number, membership.column, lane)++;
      if (!changed(number, membership.column)) continue;
      members[at] = row;
      distances[at] = distance_of(metric, membership.key);
    }
    worker.barrier();
  }
};

/// Scores batches of neighbours for a MemberFitness. A region's record is only its size.
template <class F>
class MemberScorer {
 public:
  MemberScorer(F& fitness, const FitnessData& data)
      : exec_(data.exec),
        fitness_(prepared(fitness, data)),
        min_size_(data.min_size),
        // Each neighbour in a batch takes 28 bytes for each object, so batches are kept small.
        max_batch_(static_cast<int>(std::clamp<std::int64_t>(
            Tuning::listed_members / data.objects, Tuning::least_listed_neighbours, 128))),
        memberships_(allocate<Vector<Membership>>(exec_, "shoal::clever::memberships",
                                                  max_batch_ * data.objects)),
        members_(allocate<Vector<int>>(exec_, "shoal::clever::members", memberships_.size())),
        distances_(
            allocate<Vector<double>>(exec_, "shoal::clever::distances", memberships_.size())) {
    if (data.weights.are_given) throw InvalidArgument("only a fitness of sums takes weights");
  }

  [[nodiscard]] static double weight_of(const std::int64_t* record) {
    return static_cast<double>(record[0]);
  }

  [[nodiscard]] static int width() { return 1; }
  [[nodiscard]] int max_batch() const { return max_batch_; }

  template <class M>
  void score(const M& metric, const Coordinates& coordinates, const Tiles& tiles,
             const Solution& current, const Batch& batch) {
    const int objects = coordinates.size;
    const std::size_t cursors = std::size_t(batch.count) * batch.columns * Worker::lanes;
    if (cursors_.size() < cursors) {
      cursors_ = allocate<Vector<int>>(exec_, "shoal::clever::cursors", 2 * cursors);
    }
    Kokkos::parallel_for(
        "shoal::clever::copy_memberships", range(exec_, objects),
        CopyMemberships{ownership_of(tiles), current, memberships_.data(), objects, batch.count});
    FormNeighbours<M, MembershipRecorder>{metric,
                                          coordinates,
                                          tiles,
                                          current,
                                          batch,
                                          schedule_batch(exec_, tiles, batch, largest<int>),
                                          {memberships_.data(), objects}}
        .launch(exec_);
    for_each_worker(
        "shoal::clever::reward_members", exec_, batch.count,
        RewardMembers<M, F>{metric, fitness_, current, batch, objects, memberships_.data(),
                            members_.data(), distances_.data(), cursors_.data(), min_size_});
  }

  [[nodiscard]] static std::vector<double> describe(const std::int64_t* /*record*/) { return {}; }

 private:
  static F& prepared(F& fitness, const FitnessData& data) {
    if (!data.ranks.alone()) {
      throw InvalidArgument("a fitness of members needs all objects on each rank; spread the runs");
    }
    if constexpr (requires { fitness.prepare(data); }) fitness.prepare(data);
    return fitness;
  }

  ExecutionSpace exec_;
  F fitness_;
  int min_size_;
  int max_batch_;
  Vector<Membership> memberships_;
  Vector<int> members_;
  Vector<double> distances_;
  Vector<int> cursors_;
};

}  // namespace shoal::detail::climb::inline SHOAL_ABI
