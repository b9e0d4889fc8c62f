#pragma once

// For a fitness of sums, each object contributes a *term* to each statistic of its region. A
// neighbour's sums therefore differ from the current ones only by the terms of the objects that
// change region, and this recorder collects those differences.

#include <shoal/detail/clever/staged_tile.hpp>
#include <shoal/detail/replicated_sum.hpp>
#include <shoal/fitness.hpp>

// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)
namespace shoal::detail::climb::inline SHOAL_ABI {

/// Calls the fitness's statistics(). The distance is read only if the fitness takes one.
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

/// Subtracts the terms of a tile's changed objects from their old regions, and adds them to their
/// new ones. It goes object by object if they are few, and otherwise makes one masked sum for each
/// region.
template <class F>
struct SumRecorder {
  using Words = Pack<std::int64_t>;
  using Count = IndexOf<Owner>;
  /// The old and new terms need separate tables only if they depend on the distance.
  static constexpr int tables = UsesDistance<F> ? 2 : 1;
  static constexpr int pitch = Tuning::tile_pitch;

  F fitness;
  const double* scales;
  std::int64_t term_limit;
  /// The batch's records are the first replica of the sums, and these are the others.
  std::int64_t* replicas;
  /// If there are weights, the last statistic is their sum.
  ObjectWeights weights;

  /// Keeps the terms of a tile's objects in scratch memory, where all neighbours reuse them.
  struct TermCache {
    int statistics;
    std::int64_t* old_terms;  ///< for each statistic, a term for each object
    std::int64_t* new_terms;
    std::int64_t* in_use;  ///< how many statistics the tile has terms of, and then which

    KOKKOS_FORCEINLINE_FUNCTION TermCache(const Batch& batch, double* scratch)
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
    const TermCache cache(batch, scratch);
    if constexpr (Tuning::prefetch_rows > 0 && requires { fitness.data_of(0); }) {
      // This loop is not in a lambda, because GCC drops the call of one that only prefetches.
      for (int i = 0; i < tile.size; ++i) SHOAL_PREFETCH(fitness.data_of(tile.rows()[i]));
    }
    if constexpr (!UsesDistance<F>) list_statistics(tile, cache);
    fill_terms(tile, cache, tile.before.keys, cache.old_terms);
    Words greatest{};
    cache.each_in_use([&](int s) {
      tile.each_pack([&](int /*slot*/, int i) {
        const Words term = load<std::int64_t>(cache.old_terms + s * pitch + i);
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
    const TermCache cache(batch, scratch);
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
    // A masked sum costs as much as moving this many objects, and each owner may need one.
    constexpr int masked_sum_cost = 4;
    const int few = masked_sum_cost * (1 + Kokkos::Experimental::popcount_builtin(
                                               std::uint64_t(tile.summary.owners[0].words[0])));
    if (batch.fresh || tile.size_of(changed) > few) {
      move_by_regions(tile, cache, batch.fresh, record_of);
    } else {
      tile.each_slot(changed, [&](int slot) { move_object(tile, cache, slot, record_of); });
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void add_terms(const TermCache& cache, int row,
                                             const double* distance, std::int64_t* first) const {
    const Terms terms(first, pitch, scales, weights[row]);
    add_statistics(fitness, row, distance, terms);
    if (weights.are_given) terms.add(cache.statistics - 1, 1);
  }

  /// Lists the statistics to which the tile's objects add terms. Where there are many, such as one
  /// for each class, a tile often uses only a few.
  template <class M>
  KOKKOS_FORCEINLINE_FUNCTION void list_statistics(const StagedTile<M>& tile,
                                                   const TermCache& cache) const {
    const bool probes = cache.statistics > 2;
    std::int64_t* const used = cache.in_use + 1;
    tile.worker.each(cache.statistics, [&](int s) { used[s] = std::int64_t{!probes}; });
    const int* const rows = tile.rows();
    if (probes) tile.each_object([&](int, int i) { fitness.statistics(rows[i], Terms(used)); });
    tile.worker.barrier();
    if (tile.worker.leads()) {
      if (weights.are_given) used[cache.statistics - 1] = 1;
      int count = 0;
      for (int s = 0; s < cache.statistics; ++s) {
        if (used[s] != 0) used[count++] = s;
      }
      cache.in_use[0] = count;
    }
    tile.worker.barrier();
  }

  template <class M>
  KOKKOS_FORCEINLINE_FUNCTION void fill_terms(const StagedTile<M>& tile, const TermCache& cache,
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
    cache.each_in_use([&](int s) {
      tile.each_pack([&](int /*slot*/, int i) { store(terms + s * pitch + i, Words{}); });
    });
    const int* const rows = tile.rows();
    tile.each_object(
        [&](int slot, int i) { add_terms(cache, rows[i], distances + slot, terms + i); });
  }

  template <class M, class RecordOf>
  KOKKOS_FORCEINLINE_FUNCTION void move_object(const StagedTile<M>& tile, const TermCache& cache,
                                               int slot, const RecordOf& record_of) const {
    const int i = slot * Worker::lanes + tile.worker.lane();
    if constexpr (UsesDistance<F>) {
      const double distance = distance_of(tile.metric, TileArray::pick(tile.after.keys, slot));
      cache.each_in_use([&](int s) { cache.new_terms[s * pitch + i] = 0; });
      add_terms(cache, tile.rows()[i], &distance, cache.new_terms + i);
    }
    const auto add_to = [&](Owner owner, const std::int64_t* terms, int sign) {
      if (owner == nobody) return;
      std::int64_t* const record = record_of(owner);
      ReplicatedSum::add(record, sign);
      cache.each_in_use(
          [&](int s) { ReplicatedSum::add(record + 1 + s, sign * terms[s * pitch + i]); });
    };
    add_to(TileArray::pick(tile.after.owners, slot), cache.new_terms, 1);
    add_to(TileArray::pick(tile.before.owners, slot), cache.old_terms, -1);
  }

  /// Moves the changed objects by one masked sum for each region that gains or loses any. In a
  /// fresh batch every object joins its region, and leaves none.
  template <class M, class RecordOf>
  KOKKOS_FORCEINLINE_FUNCTION void move_by_regions(StagedTile<M>& tile, const TermCache& cache,
                                                   bool fresh, const RecordOf& record_of) const {
    // These hold the old and the new owner of each object that changes region, and `nobody` for the
    // others.
    alignas(Traits::load_bytes) Owner old_owners[slots];
    Owner* const new_owners = tile.after.owners;
    const Owners none = splat(Owner{nobody});
    Owners lowest[2] = {none, none};
    tile.each_pack([&](int slot, int /*i*/) {
      const Owners owner = load<Owner>(new_owners + slot);
      const Owners old = fresh ? splat(Owner{filler_mark}) : load<Owner>(tile.before.owners + slot);
      const Owners old_owner = owner != old ? old : none;
      const Owners new_owner = owner != old ? owner : none;
      store(old_owners + slot, old_owner);
      store(new_owners + slot, new_owner);
      lowest[0] = Lesser{}(old_owner, lowest[0]);
      lowest[1] = Lesser{}(new_owner, lowest[1]);
    });

    if constexpr (UsesDistance<F>) fill_terms(tile, cache, tile.after.keys, cache.new_terms);
    for (Owner new_owner = tile.lowest(lowest[1]); new_owner != nobody;) {
      new_owner =
          add_owned(tile, cache, new_owners, new_owner, cache.new_terms, 1, record_of(new_owner));
    }
    for (Owner old_owner = tile.lowest(lowest[0]); !fresh && old_owner != nobody;) {
      old_owner =
          add_owned(tile, cache, old_owners, old_owner, cache.old_terms, -1, record_of(old_owner));
    }
  }

  /// Adds `sign` times the count and the terms of the objects that `owners` gives to `owner` to a
  /// record. Returns the next higher owner in `owners`, or `nobody`.
  template <class M>
  KOKKOS_FORCEINLINE_FUNCTION static Owner add_owned(const StagedTile<M>& tile,
                                                     const TermCache& cache, const Owner* owners,
                                                     Owner owner, const std::int64_t* terms,
                                                     int sign, std::int64_t* record) {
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
    cache.each_in_use([&](int s) {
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
