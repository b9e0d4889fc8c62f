#pragma once

// Scores the neighbours of a fitness of sums, from the objects that change region.

#include <shoal/communicator.hpp>
#include <shoal/detail/clever/formation.hpp>
#include <shoal/detail/clever/survey.hpp>

namespace shoal::detail::climb::inline SHOAL_ABI {

template <class Base, class... Parameters>
Base declarer_of(void (Base::*)(Parameters...) const);

/// The class that declares F's statistics(). Fitnesses that inherit it share their largest kernel.
template <class F>
struct StatisticsOf {
  using type = F;
};
template <class F>
requires requires { declarer_of(&F::statistics); }
struct StatisticsOf<F> {
  using type = decltype(declarer_of(&F::statistics));
};

template <class F>
KOKKOS_FORCEINLINE_FUNCTION void add_statistics(const F& fitness, int row,
                                                [[maybe_unused]] double distance, Terms terms) {
  if constexpr (UsesDistance<F>) {
    fitness.statistics(row, distance, terms);
  } else {
    fitness.statistics(row, terms);
  }
}

/// Takes the terms of a tile's changed objects from their old regions, and adds them to their new
/// ones. A tile touches few regions, so each gets one masked sum and one atomic update a statistic.
template <class F>
struct SumRecorder {
  using Words = Pack<std::int64_t>;
  static constexpr int tables = UsesDistance<F> ? 2 : 1;

  F fitness;
  const double* scales;
  std::int64_t term_limit;

  /// Scratch memory.
  struct Notes {
    int statistics;
    double* losers;          ///< the old owner of each object that changes, or nobody
    std::int64_t* old_terms;  ///< for each statistic, a term for each object
    std::int64_t* new_terms;
    std::int64_t* in_use;  ///< for each statistic, whether the tile has any term of it

    KOKKOS_FUNCTION Notes(const Batch& batch, double* scratch)
        : statistics(batch.width - 1),
          losers(scratch),
          old_terms(reinterpret_cast<std::int64_t*>(scratch + tile_capacity)),
          new_terms(old_terms + std::int64_t{statistics} * tile_capacity * (tables - 1)),
          in_use(new_terms + std::int64_t{statistics} * tile_capacity) {}
  };

  [[nodiscard]] static std::int64_t scratch_words(const Batch& batch) {
    return tile_capacity + std::int64_t{batch.width - 1} * (tables * tile_capacity + 1);
  }

  template <class M>
  KOKKOS_FUNCTION void open(const StagedTile<M>& tile, const Batch& batch, double* scratch) const {
    const Notes notes(batch, scratch);
    fill_terms(tile, notes, tile.tiles.keys[0] + tile.first, notes.losers, notes.old_terms);
    for (int s = 0; s < notes.statistics; ++s) {
      Words greatest{};
      for_packs(tile.worker, tile.size, [&](int i) {
        const Words terms = load<std::int64_t>(notes.old_terms + s * tile_capacity + i);
        greatest = Greater{}(terms < 0 ? -terms : terms, greatest);
      });
      const std::int64_t magnitude = tile.worker.template max<std::int64_t>(greatest);
      if (!tile.worker.leads()) continue;
      notes.in_use[s] = std::int64_t{magnitude != 0 || UsesDistance<F>};
      if (magnitude > term_limit) Kokkos::atomic_store(batch.term_out_of_bounds, 1);
    }
    tile.worker.barrier();
  }

  template <class M>
  KOKKOS_FUNCTION void record(const StagedTile<M>& tile, const Batch& batch, int number,
                              const Neighbour& neighbour, double* scratch) const {
    const Notes notes(batch, scratch);
    const int* const before = tile.tiles.owners[0] + tile.first;
    double* const winners = tile.owners;
    // In a fresh batch every object arrives from nowhere.
    const bool fresh = batch.fresh;
    Doubles lowest[2] = {splat(nobody), splat(nobody)};
    for_packs(tile.worker, tile.size, [&](int i) {
      const Doubles owner = load<double>(winners + i);
      const Doubles old = fresh ? splat(-1.0) : load<double>(before + i);
      const Doubles loser = owner != old ? old : splat(nobody);
      const Doubles winner = owner != old ? owner : splat(nobody);
      store(notes.losers + i, loser);
      store(winners + i, winner);
      lowest[0] = Lesser{}(loser, lowest[0]);
      lowest[1] = Lesser{}(winner, lowest[1]);
    });
    double winner = tile.worker.template min<double>(lowest[1]);
    if (winner == nobody) return;

    if constexpr (UsesDistance<F>) fill_terms(tile, notes, tile.keys, tile.keys, notes.new_terms);
    const auto record_of = [&](double row) {
      return batch.record(number, neighbour.column_of(static_cast<int>(row)));
    };
    while (winner != nobody) {
      winner = post(tile, notes, winners, winner, notes.new_terms, 1, record_of(winner));
    }
    for (double loser = tile.worker.template min<double>(lowest[0]); !fresh && loser != nobody;) {
      loser = post(tile, notes, notes.losers, loser, notes.old_terms, -1, record_of(loser));
    }
  }

 private:
  template <class M>
  KOKKOS_FORCEINLINE_FUNCTION void fill_terms(const StagedTile<M>& tile, const Notes& notes,
                                              const double* keys, double* distances,
                                              std::int64_t* terms) const {
    const int size = tile.size;
    if constexpr (UsesDistance<F>) {
      with_finish(tile.metric, [&](const auto& m) {
        for_packs(tile.worker, size, [&](int i) {
          const Doubles key = Greater{}(load<double>(keys + i), Doubles{});
          store(distances + i,
                generate_pack<double>([&](int e) { return m.finish(element<double>(key, e)); }));
        });
      });
    }
    for (int s = 0; s < notes.statistics; ++s) {
      for_packs(tile.worker, size, [&](int i) { store(terms + s * tile_capacity + i, Words{}); });
    }
    const int* const rows = tile.tiles.rows + tile.first;
    for_own(tile.worker, size, [&](int i) {
      add_statistics(fitness, rows[i], UsesDistance<F> ? distances[i] : 0,
                     Terms(terms + i, tile_capacity, scales));
    });
  }

  /// Adds the objects that `owners` gives to `owner` to a record. Returns the next higher owner.
  template <class M>
  KOKKOS_FORCEINLINE_FUNCTION static double post(const StagedTile<M>& tile, const Notes& notes,
                                                 const double* owners, double owner,
                                                 const std::int64_t* terms, int sign,
                                                 std::int64_t* record) {
    const Worker& worker = tile.worker;
    const auto add = [&](int word, const Words& parts) {
      const std::int64_t sum = worker.sum<std::int64_t>(parts);
      if (worker.leads() && sum != 0) Kokkos::atomic_add(record + word, sign * sum);
    };
    // The first statistic, which is often the only one, shares the pass that counts.
    const int size = tile.size;
    Words count{};
    Words first{};
    Doubles next = splat(nobody);
    for_packs(worker, size, [&](int i) {
      const Doubles own = load<double>(owners + i);
      count = own == owner ? count + 1 : count;
      first = own == owner ? first + load<std::int64_t>(terms + i) : first;
      next = Lesser{}(own > owner ? own : splat(nobody), next);
    });
    add(0, count);
    add(1, first);
    for (int s = 1; s < notes.statistics; ++s) {
      if (notes.in_use[s] == 0) continue;
      Words sum{};
      for_packs(worker, size, [&](int i) {
        const Words term = load<std::int64_t>(terms + s * tile_capacity + i);
        sum = load<double>(owners + i) == owner ? sum + term : sum;
      });
      add(1 + s, sum);
    }
    return worker.min<double>(next);
  }
};

/// Turns each neighbour's changes into its own records, and rewards the regions that changed.
template <class F>
struct RewardSums {
  F fitness;
  const double* scales;
  Solution current;
  Batch batch;

  KOKKOS_FUNCTION void operator()(const Worker& worker, int number) const {
    const Neighbour neighbour{current, batch.moves[number]};
    double* const rewards = batch.rewards_of(number);
    worker.each(neighbour.columns(), [&](int column) {
      const int index = neighbour.index_of(column);
      if (index < 0) return;
      std::int64_t* const record = batch.record(number, column);
      bool changed = batch.fresh || column >= current.size;
      if (!changed) {
        for (int word = 0; word < batch.width; ++word) {
          changed = changed || record[word] != 0;
          record[word] += current.records[std::int64_t{column} * batch.width + word];
        }
      }
      if (!changed) {
        rewards[index] = current.rewards[column];
      } else {
        rewards[index] =
            record[0] == 0 ? double{ruled_out} : checked_reward(fitness.reward(Sums(record, scales)));
      }
    });
    if (worker.leads()) batch.fitness[number] = total_reward(rewards, neighbour.size());
  }
};

template <class F>
class SumLedger {
 public:
  SumLedger(F& fitness, const FitnessData& data)
      : exec_(data.exec),
        host_scales_(scales_for(fitness.prepare(data), data.resolution)),
        fitness_(fitness),
        scales_(allocate<Vector<double>>(exec_, "shoal::clever::scales", host_scales_.size())),
        term_limit_(static_cast<std::int64_t>(2 / data.resolution)) {
    from_vector(exec_, scales_, host_scales_);
  }

  [[nodiscard]] int width() const { return 1 + static_cast<int>(host_scales_.size()); }
  [[nodiscard]] static int max_batch() { return largest<int>; }

  template <class M>
  void score(const M& metric, const Coordinates& coordinates, const Tiles& tiles,
             const Solution& current, const Batch& batch) const {
    using Recorder = SumRecorder<typename StatisticsOf<F>::type>;
    FormNeighbours<M, Recorder>{metric,  coordinates, tiles,
                                current, batch,       {fitness_, scales_.data(), term_limit_}}
        .launch(exec_);
    communicator_.sum(exec_, {batch.records, batch.record(batch.count, 0)});
    for_each_worker("shoal::clever::reward", exec_, batch.count,
                    RewardSums<F>{fitness_, scales_.data(), current, batch});
  }

  [[nodiscard]] std::vector<double> describe(const std::int64_t* record) const {
    const Sums sums(record, host_scales_.data());
    if constexpr (requires { fitness_.describe(sums); }) {
      return fitness_.describe(sums);
    } else {
      std::vector<double> values;
      for (int s = 0; s + 1 < width(); ++s) values.push_back(sums[s]);
      return values;
    }
  }

 private:
  ExecutionSpace exec_;
  Communicator communicator_;
  std::vector<double> host_scales_;
  F fitness_;
  Vector<double> scales_;
  std::int64_t term_limit_;
};

}  // namespace shoal::detail::climb::inline SHOAL_ABI
