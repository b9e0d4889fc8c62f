#pragma once

// These two kernels form regions, that is, they assign objects to their nearest representatives.
// FormNeighbours does so for each neighbour of a batch, and FormRegions for the move that is made.

#include <shoal/detail/clever/float_filter.hpp>
#include <shoal/detail/scheduler.hpp>

// Offsets within a tile or a block fit an int, which is quicker on a GPU.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)
namespace shoal::detail::climb::inline SHOAL_ABI {

/// Schedules a batch, with the tiles as the scheduler's items and the neighbours as its outputs.
inline Schedule schedule_batch(const ExecutionSpace& exec, const Tiles& tiles, const Batch& batch,
                               std::int64_t most_replicas) {
  constexpr int least_tiles_per_thread = 4;
  return schedule(exec, {.items = tiles.count,
                         .divisible_outputs = batch.count,
                         .most_private_replicas = std::min<std::int64_t>(
                             most_replicas, tiles.count / least_tiles_per_thread)});
}

/// Finds the objects that change region in each neighbour, and passes them to a *recorder*, which
/// has:
///
///   std::int64_t scratch_words(batch);
///   void open(tile, batch, scratch);                       before a tile's first change
///   void record(tile, batch, number, replica, scratch);    it may overwrite tile.after
template <class M, class Recorder>
struct FormNeighbours {
  /// This many neighbours are tested against a tile's bounding box at a time.
  static constexpr int group = Tuning::neighbours_together;

  M metric;
  Coordinates coordinates;
  Tiles tiles;
  Solution current;
  Batch batch;
  Schedule plan;
  Recorder recorder;

  void launch(const ExecutionSpace& exec) const {
    for_each_item("shoal::clever::form_neighbours", exec, plan,
                  recorder_offset() + recorder.scratch_words(batch), *this);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Worker& worker, Task task,
                                              double* scratch) const {
    StagedTile<M> tile(worker, metric, coordinates, tiles, task.first, scratch + bounds_size());
    FloatFilter<M> filter(tile, scratch + filter_offset());
    double* const recorder_scratch = scratch + recorder_offset();
    const int end = (task.part + 1) * batch.count / plan.parts;
    bool staged = false;
    bool opened = false;
    for (int first = task.part * batch.count / plan.parts; first < end; first += group) {
      const int count = Kokkos::min(end - first, int{group});
      for (auto rest = bound_sites(tile, first, count, scratch); rest != 0; rest &= rest - 1) {
        const int n = Kokkos::Experimental::countr_zero_builtin(rest);
        if (!staged) tile.stage(current);
        staged = true;
        if (!form(tile, filter, first + n, scratch + n)) continue;
        if (!opened) recorder.open(tile, batch, recorder_scratch);
        opened = true;
        recorder.record(tile, batch, first + n, task.replica, recorder_scratch);
      }
    }
  }

 private:
  /// In a mask of removals, those that may take a second nearest begin at this bit, above those
  /// that may take a nearest.
  static constexpr int second_nearest_bit = 1 << CleverOptions::max_neighbourhood;

  [[nodiscard]] KOKKOS_FUNCTION int bounds_size() const {
    return (1 + batch.neighbourhood) * group;
  }
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t filter_offset() const {
    return bounds_size() + StagedTile<M>::scratch_words(coordinates.dims);
  }
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t recorder_offset() const {
    return filter_offset() +
           divide_up(FloatFilter<M>::scratch_words(metric, coordinates.dims), 8) * 8;
  }

  /// Tests a group of neighbours against the tile, and returns a bit for each that may change it.
  /// The first row of `bounds` gets the two bit masks that apply_removals() takes, packed into one
  /// number for each neighbour, which is a double so that it fits the same packs as the bounds.
  /// Each further row gets the lower bound on the keys to one added site.
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t bound_sites(const StagedTile<M>& tile, int first,
                                                        int count, double* bounds) const {
    const std::int64_t stride = batch.site_stride;
    const Tile summary = tile.summary;
    const double reach = batch.fresh ? infinity<double> : summary.reach[0];
    Pack<std::int64_t> near{};
    tile.worker.barrier();
    for_packs(tile.worker, count, [&](int n) {
      Doubles least = splat(infinity<double>);
      Doubles removals{};
      SHOAL_KEEP_LOOP
      for (int site = 0; site < batch.neighbourhood; ++site) {
        const auto ids = load<std::int64_t>(batch.removed_ids + site * stride + first + n);
        const double* const at = batch.site(site, 0) + first + n;
        const Doubles bound = tile.bound([&](int k) { return load<double>(at + k * stride); });
        store(bounds + (1 + site) * group + n, bound);
        const auto owns = summary.owners[0].may_hold(ids);
        // A removal from this tile always matters, so it counts as nearer than any key.
        least = owns ? splat(-1.0) : Lesser{}(bound, least);
        removals = owns ? removals + (1 << site) : removals;
        removals =
            summary.owners[1].may_hold(ids) ? removals + (second_nearest_bit << site) : removals;
      }
      store(bounds + n, removals);
      near = least > reach ? near : near | splat(std::int64_t{1}) << count_from<double>(n);
    });
    tile.worker.barrier();
    const std::uint64_t bits =
        tile.worker.bits_of_lanes(join_elements<std::int64_t>(near, BitOr{}));
    return bits & ~std::uint64_t{0} >> (64 - count);
  }

  /// Assigns the tile's objects as neighbour `number` would, in tile.after. Returns false, and
  /// leaves tile.after undefined, if it finds that no object changes region.
  KOKKOS_FORCEINLINE_FUNCTION bool form(StagedTile<M>& tile, FloatFilter<M>& filter, int number,
                                        const double* bounds) const {
    TileArray::discard(tile.after, tile.before);
    if (batch.fresh) {
      tile.reset_after();
      return true;
    }
    const Edit& edit = batch.edits[number];
    const int additions = edit.additions;
    const auto removals = static_cast<unsigned>(bounds[0]);
    const unsigned nearest = removals % second_nearest_bit;
    // This bounds the keys of the objects that lose their representative, and is -1 if none does.
    const double fallback_key =
        nearest != 0 ? tile.apply_removals(current, edit, nearest, removals / second_nearest_bit)
                     : -1;
    const double reach = Greater{}(tile.summary.reach[0], fallback_key);
    bool moved = fallback_key >= 0;
    SHOAL_KEEP_LOOP
    for (int a = 0; a < additions; ++a) {
      if (bounds[(1 + a) * group] > reach) continue;
      moved = offer(tile, filter, Site{edit.added[a], batch.point(number, a), 1}, moved);
    }
    return moved;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool offer(StagedTile<M>& tile,
                                         [[maybe_unused]] FloatFilter<M>& filter, const Site& site,
                                         bool moved) const {
    if constexpr (Tuning::filters_in_float) {
      if (FloatFilter<M>::serves(metric, coordinates.dims)) {
        PackList near;
        filter.select(site.point, moved ? tile.after.keys : tile.before.keys, near);
        return near.count == 0 ? moved : tile.offer(site, near, moved);
      }
    }
    return tile.offer(site, tile.all_packs(), moved);
  }
};

/// Updates each object's two nearest representatives after a move, or finds them from scratch if
/// `fresh` is set.
template <class M>
struct FormRegions {
  M metric;
  Coordinates coordinates;
  Tiles tiles;
  Solution solution;
  Edit edit;  ///< the edit that led to `solution`, with its additions' marks in that solution
  bool fresh;

  void launch(const ExecutionSpace& exec) const {
    for_each_item("shoal::clever::form_regions", exec, schedule(exec, {.items = tiles.count}),
                  StagedTile<M>::scratch_words(coordinates.dims), *this);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Worker& worker, Task task,
                                              double* scratch) const {
    StagedTile<M> tile(worker, metric, coordinates, tiles, task.first, scratch);
    if (!fresh && !touches(tile)) return;
    tile.stage(solution);
    tile.assign_to_seconds();
    for (int a = 0; a < edit.additions; ++a) {
      static_cast<void>(tile.offer(addition(a), tile.all_packs(), true));
    }
    const int first = tile.start;
    // An object needs a new search only if it has lost one of its two nearest, or if an addition
    // displaces its second.
    const ObjectSet unsettled = tile.where([&](int slot) {
      const Owners nearest = load<Owner>(tile.before.owners + slot);
      const Owners second = load<Owner>(tile.seconds + slot);
      if (fresh) return nearest != Owner{filler_mark};
      return load<Owner>(tile.after.owners + slot) != second || nearest == Owner{lost_mark} ||
             second == Owner{lost_mark};
    });
    tile.search(unsettled, solution, Edit{}, [&](int /*slot*/, int i, NearestTwo& found) {
      for (int rank = 0; rank < 2; ++rank) {
        int mark = 0;
        found.take(tiles.keys[rank][first + i], mark);
        tiles.owners[rank][first + i] = solution.id_of(mark);
      }
    });
    summarize(tile, tiles.tiles[task.first]);
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Site addition(int a) const {
    return {edit.added[a], solution.column(index_at(edit.added[a])), block};
  }

  /// Tells whether the edit may change the two nearest representatives of any object of the tile.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool touches(const StagedTile<M>& tile) const {
    for (int r = 0; r < edit.removals; ++r) {
      const std::int64_t id = edit.removed_ids[r];
      if (tile.summary.owners[0].may_hold(id) || tile.summary.owners[1].may_hold(id)) return true;
    }
    for (int a = 0; a < edit.additions; ++a) {
      const Site site = addition(a);
      const Doubles bound = tile.bound([&](int k) { return splat(site[k]); });
      if (element<double>(bound, 0) <= tile.summary.reach[1]) return true;
    }
    return false;
  }

  /// Recomputes the tile's reach and its sets of owners.
  KOKKOS_FORCEINLINE_FUNCTION void summarize(const StagedTile<M>& tile, Tile& stored) const {
    const int first = tile.start;
    for (int rank = 0; rank < 2; ++rank) {
      Doubles reach{};
      IdSet owners{};
      tile.each_pack([&](int /*slot*/, int i) {
        reach = Greater{}(load<double>(tiles.keys[rank] + first + i), reach);
      });
      tile.each_object([&](int /*slot*/, int i) { owners.insert(tiles.owners[rank][first + i]); });
      const double greatest = tile.worker.template max<double>(reach);
      for (std::int64_t& word : owners.words) {
        word = static_cast<std::int64_t>(tile.worker.bits_of_lanes(word));
      }
      if (!tile.worker.leads()) continue;
      stored.reach[rank] = greatest;
      stored.owners[rank] = owners;
    }
  }
};

}  // namespace shoal::detail::climb::inline SHOAL_ABI
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
