#pragma once

#include <shoal/detail/clever/staged_tile.hpp>
#include <shoal/detail/replicated_sum.hpp>
#include <shoal/fitness.hpp>

// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)
namespace shoal::detail::climb::inline SHOAL_ABI {

/// The distance is read only if the fitness takes one.
template <class F>
KOKKOS_FORCEINLINE_FUNCTION void add_statistics(const F& fitness, int row,
                                                [[maybe_unused]] const double* distance,
                                                Terms terms) {
  if constexpr (UsesDistance<F>) {
    fitness.statistics(row, *distance, terms);
  } else {
    fitness.statistics(row, terms);
  }
}

/// Takes the terms of a tile's changed objects from their old regions, and adds them to their new
/// ones: object by object if they are few, and otherwise by one masked sum for each region.
template <class F>
struct SumRecorder {
  using Words = Pack<std::int64_t>;
  using Count = IndexOf<Owner>;
  static constexpr int tables = UsesDistance<F> ? 2 : 1;
  static constexpr int pitch = Tuning::tile_pitch;

  F fitness;
  const double* scales;
  std::int64_t term_limit;
  /// The batch's records are the first replica of the sums, and these are the others.
  std::int64_t* replicas;

  /// Scratch memory.
  struct Notes {
    int statistics;
    std::int64_t* old_terms;  ///< for each statistic, a term for each object
    std::int64_t* new_terms;
    std::int64_t* in_use;  ///< how many statistics the tile has terms of, and then which

    KOKKOS_FORCEINLINE_FUNCTION Notes(const Batch& batch, double* scratch)
        : statistics(batch.width - 1),
          old_terms(reinterpret_cast<std::int64_t*>(scratch)),
          new_terms(old_terms + std::int64_t{statistics} * pitch * (tables - 1)),
          in_use(new_terms + std::int64_t{statistics} * pitch) {}

    template <class Body>
    KOKKOS_FORCEINLINE_FUNCTION void each_in_use(const Body& body) const {
      const int count = UsesDistance<F> ? statistics : static_cast<int>(in_use[0]);
      SHOAL_KEEP_LOOP
      for (int j = 0; j < count; ++j) body(UsesDistance<F> ? j : static_cast<int>(in_use[1 + j]));
    }
  };

  [[nodiscard]] static std::int64_t scratch_words(const Batch& batch) {
    return std::int64_t{batch.width - 1} * (tables * pitch + 1) + 1;
  }

  template <class M>
  KOKKOS_FORCEINLINE_FUNCTION void open(const StagedTile<M>& tile, const Batch& batch,
                                        double* scratch) const {
    const Notes notes(batch, scratch);
    if constexpr (Tuning::prefetch_rows > 0 && requires { fitness.data_of(0); }) {
      // Not in a lambda: GCC drops the call of one that only prefetches.
      for (int i = 0; i < tile.size; ++i) SHOAL_PREFETCH(fitness.data_of(tile.rows()[i]));
    }
    if constexpr (!UsesDistance<F>) list_statistics(tile, notes);
    fill_terms(tile, notes, tile.before.keys, notes.old_terms);
    Words greatest{};
    notes.each_in_use([&](int s) {
      tile.each_pack([&](int /*slot*/, int i) {
        const Words term = load<std::int64_t>(notes.old_terms + s * pitch + i);
        greatest = Greater{}(term < 0 ? -term : term, greatest);
      });
    });
    if (join_elements<std::int64_t>(greatest, Greater{}) > term_limit) {
      Kokkos::atomic_store(batch.term_out_of_bounds, 1);
    }
  }

  template <class M>
  KOKKOS_FORCEINLINE_FUNCTION void record(StagedTile<M>& tile, const Batch& batch, int number,
                                          int replica, double* scratch) const {
    const Notes notes(batch, scratch);
    std::int64_t* records = batch.record(number, 0);
    if (replica > 0) {
      records = replicas +
                (std::int64_t{replica - 1} * batch.count + number) * batch.columns * batch.width;
    }
    const auto record_of = [&](Owner owner) {
      return records + std::int64_t{batch.column_of(static_cast<int>(owner))} * batch.width;
    };
    const ObjectSet changed = tile.where([&](int slot) {
      return load<Owner>(tile.after.owners + slot) != load<Owner>(tile.before.owners + slot);
    });
    // A masked sum costs as much as several objects, and each owner in the tile may need one.
    const int few = 4 * (1 + Kokkos::Experimental::popcount_builtin(
                                 std::uint64_t(tile.summary.owners[0].words[0])));
    if (batch.fresh || tile.size_of(changed) > few) {
      move_by_regions(tile, notes, batch.fresh, record_of);
    } else {
      tile.each_slot(changed, [&](int slot) { move_object(tile, notes, slot, record_of); });
    }
  }

 private:
  /// Of many statistics, such as one for each class, a tile often has few.
  template <class M>
  KOKKOS_FORCEINLINE_FUNCTION void list_statistics(const StagedTile<M>& tile,
                                                   const Notes& notes) const {
    const bool probes = notes.statistics > 2;
    std::int64_t* const used = notes.in_use + 1;
    tile.worker.each(notes.statistics, [&](int s) { used[s] = std::int64_t{!probes}; });
    const int* const rows = tile.rows();
    if (probes) tile.each_object([&](int, int i) { fitness.statistics(rows[i], Terms(used)); });
    tile.worker.barrier();
    if (tile.worker.leads()) {
      int count = 0;
      for (int s = 0; s < notes.statistics; ++s) {
        if (used[s] != 0) used[count++] = s;
      }
      notes.in_use[0] = count;
    }
    tile.worker.barrier();
  }

  template <class M>
  KOKKOS_FORCEINLINE_FUNCTION void fill_terms(const StagedTile<M>& tile, const Notes& notes,
                                              [[maybe_unused]] const double* keys,
                                              std::int64_t* terms) const {
    alignas(Traits::load_bytes) double distances[slots];
    if constexpr (UsesDistance<F>) {
      with_finish(tile.metric, [&](const auto& m) {
        tile.each_pack([&](int slot, int /*i*/) {
          store(distances + slot, finish_pack(m, Greater{}(load<double>(keys + slot), Doubles{})));
        });
      });
    }
    notes.each_in_use([&](int s) {
      tile.each_pack([&](int /*slot*/, int i) { store(terms + s * pitch + i, Words{}); });
    });
    const int* const rows = tile.rows();
    tile.each_object([&](int slot, int i) {
      add_statistics(fitness, rows[i], distances + slot, Terms(terms + i, pitch, scales));
    });
  }

  template <class M, class RecordOf>
  KOKKOS_FORCEINLINE_FUNCTION void move_object(const StagedTile<M>& tile, const Notes& notes,
                                               int slot, const RecordOf& record_of) const {
    const int i = slot * Worker::lanes + tile.worker.lane();
    if constexpr (UsesDistance<F>) {
      const double distance = distance_of(tile.metric, TileArray::pick(tile.after.keys, slot));
      notes.each_in_use([&](int s) { notes.new_terms[s * pitch + i] = 0; });
      fitness.statistics(tile.rows()[i], distance, Terms(notes.new_terms + i, pitch, scales));
    }
    const auto post_to = [&](Owner owner, const std::int64_t* terms, int sign) {
      if (owner == nobody) return;
      std::int64_t* const record = record_of(owner);
      ReplicatedSum::add(record, sign);
      notes.each_in_use(
          [&](int s) { ReplicatedSum::add(record + 1 + s, sign * terms[s * pitch + i]); });
    };
    post_to(TileArray::pick(tile.after.owners, slot), notes.new_terms, 1);
    post_to(TileArray::pick(tile.before.owners, slot), notes.old_terms, -1);
  }

  /// In a fresh batch every object arrives from nowhere.
  template <class M, class RecordOf>
  KOKKOS_FORCEINLINE_FUNCTION void move_by_regions(StagedTile<M>& tile, const Notes& notes,
                                                   bool fresh, const RecordOf& record_of) const {
    // The old and the new owner of each object that changes region, and otherwise nobody.
    alignas(Traits::load_bytes) Owner losers[slots];
    Owner* const winners = tile.after.owners;
    const Owners none = splat(Owner{nobody});
    Owners lowest[2] = {none, none};
    tile.each_pack([&](int slot, int /*i*/) {
      const Owners owner = load<Owner>(winners + slot);
      const Owners old = fresh ? splat(Owner{filler_mark}) : load<Owner>(tile.before.owners + slot);
      const Owners loser = owner != old ? old : none;
      const Owners winner = owner != old ? owner : none;
      store(losers + slot, loser);
      store(winners + slot, winner);
      lowest[0] = Lesser{}(loser, lowest[0]);
      lowest[1] = Lesser{}(winner, lowest[1]);
    });

    if constexpr (UsesDistance<F>) fill_terms(tile, notes, tile.after.keys, notes.new_terms);
    for (Owner winner = tile.lowest(lowest[1]); winner != nobody;) {
      winner = post(tile, notes, winners, winner, notes.new_terms, 1, record_of(winner));
    }
    for (Owner loser = tile.lowest(lowest[0]); !fresh && loser != nobody;) {
      loser = post(tile, notes, losers, loser, notes.old_terms, -1, record_of(loser));
    }
  }

  /// Adds the objects that `owners` gives to `owner` to a record. Returns the next higher owner.
  template <class M>
  KOKKOS_FORCEINLINE_FUNCTION static Owner post(const StagedTile<M>& tile, const Notes& notes,
                                                const Owner* owners, Owner owner,
                                                const std::int64_t* terms, int sign,
                                                std::int64_t* record) {
    const Worker& worker = tile.worker;
    const auto add_lanes = [&](int word, auto mine) {
      const std::int64_t sum = worker.sum_of_lanes(mine);
      if (worker.leads()) ReplicatedSum::add(record + word, sign * sum);
    };
    Pack<Count> count{};
    const Owners none = splat(Owner{nobody});
    Owners next = none;
    tile.each_pack([&](int slot, int /*i*/) {
      const Owners own = load<Owner>(owners + slot);
      count = own == owner ? count + 1 : count;
      next = Lesser{}(own > owner ? own : none, next);
    });
    add_lanes(0, join_elements<Count>(count, Plus{}));
    notes.each_in_use([&](int s) {
      Words sum{};
      tile.each_pack([&](int slot, int i) {
        const Words term = load<std::int64_t>(terms + s * pitch + i);
        sum = load<Owner>(owners + slot) == owner ? sum + term : sum;
      });
      add_lanes(1 + s, join_elements<std::int64_t>(sum, Plus{}));
    });
    return tile.lowest(next);
  }
};

}  // namespace shoal::detail::climb::inline SHOAL_ABI
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
