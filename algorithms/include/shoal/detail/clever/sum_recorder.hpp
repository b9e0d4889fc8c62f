#pragma once

#include <shoal/detail/clever/staged_tile.hpp>
#include <shoal/fitness.hpp>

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
/// ones. A tile touches few regions, so each gets one masked sum and one atomic update a statistic.
template <class F>
struct SumRecorder {
  using Words = Pack<std::int64_t>;
  using Count = IndexOf<Owner>;
  static constexpr int tables = UsesDistance<F> ? 2 : 1;

  F fitness;
  const double* scales;
  std::int64_t term_limit;

  /// Scratch memory.
  struct Notes {
    int statistics;
    std::int64_t* old_terms;  ///< for each statistic, a term for each object
    std::int64_t* new_terms;
    std::int64_t* in_use;  ///< for each statistic, whether the tile has any term of it

    KOKKOS_FORCEINLINE_FUNCTION Notes(const Batch& batch, double* scratch)
        : statistics(batch.width - 1),
          old_terms(reinterpret_cast<std::int64_t*>(scratch)),
          new_terms(old_terms + std::int64_t{statistics} * tile_capacity * (tables - 1)),
          in_use(new_terms + std::int64_t{statistics} * tile_capacity) {}
  };

  [[nodiscard]] static std::int64_t scratch_words(const Batch& batch) {
    return std::int64_t{batch.width - 1} * (tables * tile_capacity + 1);
  }

  template <class M>
  KOKKOS_FORCEINLINE_FUNCTION void open(const StagedTile<M>& tile, const Batch& batch,
                                        double* scratch) const {
    const Notes notes(batch, scratch);
    fill_terms(tile, notes, tile.before.keys, notes.old_terms);
    SHOAL_KEEP_LOOP
    for (int s = 0; s < notes.statistics; ++s) {
      const std::int64_t* const terms = notes.old_terms + std::int64_t{s} * tile_capacity;
      Words greatest{};
      tile.each_pack([&](int /*slot*/, int i) {
        const Words term = load<std::int64_t>(terms + i);
        greatest = Greater{}(term < 0 ? -term : term, greatest);
      });
      const auto magnitude = join_elements<std::int64_t>(greatest, Greater{});
      if (magnitude > term_limit) Kokkos::atomic_store(batch.term_out_of_bounds, 1);
      const bool in_use = tile.worker.any_lane(magnitude != 0) || UsesDistance<F>;
      if (tile.worker.leads()) notes.in_use[s] = std::int64_t{in_use};
    }
    tile.worker.barrier();
  }

  template <class M>
  KOKKOS_FORCEINLINE_FUNCTION void record(StagedTile<M>& tile, const Batch& batch, int number,
                                          const Neighbour& neighbour, double* scratch) const {
    const Notes notes(batch, scratch);
    // The old and the new owner of each object that changes region, and otherwise nobody.
    alignas(Traits::load_bytes) Owner losers[slots];
    Owner* const winners = tile.after.owners;
    // In a fresh batch every object arrives from nowhere.
    const bool fresh = batch.fresh;
    const Owners none = splat(Owner{nobody});
    Owners lowest[2] = {none, none};
    tile.each_pack([&](int slot, int /*i*/) {
      const Owners owner = load<Owner>(winners + slot);
      const Owners old = fresh ? splat(Owner{-1}) : load<Owner>(tile.before.owners + slot);
      const Owners loser = owner != old ? old : none;
      const Owners winner = owner != old ? owner : none;
      store(losers + slot, loser);
      store(winners + slot, winner);
      if constexpr (UsesDistance<F>) {
        // The others' terms are not used, and a distance of zero is the quickest to finish.
        store(tile.after.keys + slot,
              owner != old ? load<double>(tile.after.keys + slot) : Doubles{});
      }
      lowest[0] = Lesser{}(loser, lowest[0]);
      lowest[1] = Lesser{}(winner, lowest[1]);
    });

    if constexpr (UsesDistance<F>) fill_terms(tile, notes, tile.after.keys, notes.new_terms);
    std::int64_t* const records = batch.record(number, 0);
    const auto record_of = [&](Owner row) {
      return records +
             std::int64_t{neighbour.column_of(static_cast<int>(row), batch)} * batch.width;
    };
    for (Owner winner = tile.lowest(lowest[1]); winner != nobody;) {
      winner = post(tile, notes, winners, winner, notes.new_terms, 1, record_of(winner));
    }
    for (Owner loser = tile.lowest(lowest[0]); !fresh && loser != nobody;) {
      loser = post(tile, notes, losers, loser, notes.old_terms, -1, record_of(loser));
    }
  }

 private:
  template <class M>
  KOKKOS_FORCEINLINE_FUNCTION void fill_terms(const StagedTile<M>& tile, const Notes& notes,
                                              [[maybe_unused]] const double* keys,
                                              std::int64_t* terms) const {
    alignas(Traits::load_bytes) double distances[slots];
    if constexpr (UsesDistance<F>) {
      with_finish(tile.metric, [&](const auto& m) {
        tile.each_pack([&](int slot, int /*i*/) {
          const Doubles key = Greater{}(load<double>(keys + slot), Doubles{});
          store(distances + slot,
                generate_pack<double>([&](int e) { return m.finish(element<double>(key, e)); }));
        });
      });
    }
    SHOAL_KEEP_LOOP
    for (std::int64_t s = 0; s < notes.statistics; ++s) {
      tile.each_pack([&](int /*slot*/, int i) { store(terms + s * tile_capacity + i, Words{}); });
    }
    const int* const rows = tile.rows();
    tile.each_object([&](int slot, int i) {
      add_statistics(fitness, rows[i], distances + slot, Terms(terms + i, tile_capacity, scales));
    });
  }

  /// Adds the objects that `owners` gives to `owner` to a record. Returns the next higher owner.
  template <class M>
  KOKKOS_FORCEINLINE_FUNCTION static Owner post(const StagedTile<M>& tile, const Notes& notes,
                                                const Owner* owners, Owner owner,
                                                const std::int64_t* terms, int sign,
                                                std::int64_t* record) {
    const Worker& worker = tile.worker;
    const auto add = [&](int word, auto mine) {
      const std::int64_t sum = worker.sum_of_lanes(mine);
      if (worker.leads()) Kokkos::atomic_add(record + word, sign * sum);
    };
    // The first statistic, which is often the only one, shares the pass that counts.
    Pack<Count> count{};
    Words first{};
    const Owners none = splat(Owner{nobody});
    Owners next = none;
    tile.each_pack([&](int slot, int i) {
      const Owners own = load<Owner>(owners + slot);
      const Words term = load<std::int64_t>(terms + i);
      count = own == owner ? count + 1 : count;
      first = own == owner ? first + term : first;
      next = Lesser{}(own > owner ? own : none, next);
    });
    add(0, join_elements<Count>(count, Plus{}));
    add(1, join_elements<std::int64_t>(first, Plus{}));
    SHOAL_KEEP_LOOP
    for (int s = 1; s < notes.statistics; ++s) {
      if (notes.in_use[s] == 0) continue;
      Words sum{};
      tile.each_pack([&](int slot, int i) {
        const Words term = load<std::int64_t>(terms + std::int64_t{s} * tile_capacity + i);
        sum = load<Owner>(owners + slot) == owner ? sum + term : sum;
      });
      add(1 + s, join_elements<std::int64_t>(sum, Plus{}));
    }
    return tile.lowest(next);
  }
};

}  // namespace shoal::detail::climb::inline SHOAL_ABI
