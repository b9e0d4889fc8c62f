#pragma once

// The two kernels that form regions: one for a batch of neighbours, one for the move that is made.

#include <shoal/detail/clever/items.hpp>
#include <shoal/detail/clever/staged_tile.hpp>

// Offsets within a tile or a block fit an int, which is quicker on a GPU.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)
namespace shoal::detail::climb::inline SHOAL_ABI {

/// Finds the objects that change region in each neighbour, and tells a recorder, which has:
///
///   std::int64_t scratch_words(batch);
///   void open(tile, batch, scratch);                          before a tile's first change
///   void record(tile, batch, number, neighbour, scratch);     it may overwrite tile.after
template <class M, class Recorder>
struct FormNeighbours {
  /// The neighbours whose sites are bounded together.
  static constexpr int group = Traits::gpu ? 32 : 128;

  M metric;
  Coordinates coordinates;
  Tiles tiles;
  Solution current;
  Batch batch;
  Recorder recorder;
  /// The workers that share a tile's groups. Each stages the tile, so there are few if possible.
  int parts = 1;

  void launch(const ExecutionSpace& exec) {
    const int workers = Traits::gpu ? exec.concurrency() / 16 : 4 * exec.concurrency();
    parts =
        static_cast<int>(std::min(divide_up(workers, tiles.count), divide_up(batch.count, group)));
    for_each_item("shoal::clever::form_neighbours", exec, tiles.count * parts,
                  recorder_offset() + recorder.scratch_words(batch), *this);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Worker& worker, int item,
                                              double* scratch) const {
    StagedTile<M> tile(worker, metric, coordinates, tiles, item / parts, scratch + bounds_size());
    double* const notes = scratch + recorder_offset();
    const double reach = batch.fresh ? infinity<double> : tile.tile.reach[0];
    bool staged = false;
    bool opened = false;
    for (int first = item % parts * group; first < batch.count; first += parts * group) {
      const int count = Kokkos::min(batch.count - first, int{group});
      bound_sites(tile, first, count, scratch);
      for (int n = 0; n < count; ++n) {
        if (scratch[n] > reach) continue;
        if (!staged) tile.stage(0);
        staged = true;
        const Move& move = batch.moves[first + n];
        if (!form(tile, move, scratch + group + n)) continue;
        if (!opened) recorder.open(tile, batch, notes);
        opened = true;
        recorder.record(tile, batch, first + n, Neighbour{current, move}, notes);
      }
    }
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION int bounds_size() const {
    return (2 + batch.neighbourhood) * group;
  }
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t recorder_offset() const {
    return bounds_size() + StagedTile<M>::scratch_words(coordinates.dims);
  }

  /// For a group of neighbours: the least bound of all their sites, the least of those that they
  /// remove, and then the bound of each that they add.
  KOKKOS_FORCEINLINE_FUNCTION void bound_sites(const StagedTile<M>& tile, int first, int count,
                                               double* bounds) const {
    const std::int64_t stride = batch.site_stride;
    tile.worker.barrier();
    for_packs(tile.worker, count, [&](int n) {
      const int count_of_each = batch.neighbourhood;
      const auto owner_bits = static_cast<std::int64_t>(tile.tile.owner_bits);
      Doubles least = splat(infinity<double>);
      SHOAL_KEEP_LOOP
      for (int site = 0; site < 2 * count_of_each; ++site) {
        const double* const at = batch.site(site, 0, coordinates.dims) + first + n;
        Doubles bound = tile.bound([&](int k) { return load<double>(at + k * stride); });
        if (site < count_of_each) {
          const auto bit = load<std::int64_t>(batch.removed_bits + site * stride + first + n);
          bound = (bit & owner_bits) != 0 ? bound : splat(infinity<double>);
        }
        least = Lesser{}(bound, least);
        const int row = site < count_of_each ? 1 : 2 + site - count_of_each;
        store(bounds + row * group + n, site < count_of_each ? least : bound);
      }
      store(bounds + n, least);
    });
    tile.worker.barrier();
  }

  /// Returns false if no object changes region, and then leaves tile.after undefined.
  KOKKOS_FORCEINLINE_FUNCTION bool form(StagedTile<M>& tile, const Move& move,
                                        const double* bounds) const {
    if (batch.fresh) {
      tile.recall();
      return true;
    }
    const double reach = tile.tile.reach[0];
    const double fallen = bounds[0] <= reach ? tile.withdraw(current, move) : -1;
    bool moved = fallen >= 0;
    SHOAL_KEEP_LOOP
    for (int a = 0; a < move.additions; ++a) {
      if (bounds[(1 + a) * group] > Greater{}(reach, fallen)) continue;
      moved = tile.offer(move.added[a], moved);
    }
    return moved;
  }
};

/// Brings each object's two nearest representatives up to date, after a move or from nothing.
template <class M>
struct FormRegions {
  M metric;
  Coordinates coordinates;
  Tiles tiles;
  Solution solution;
  Move move;
  bool fresh;

  void launch(const ExecutionSpace& exec) const {
    for_each_item("shoal::clever::form_regions", exec, tiles.count,
                  StagedTile<M>::scratch_words(coordinates.dims), *this);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Worker& worker, int item,
                                              double* scratch) const {
    StagedTile<M> tile(worker, metric, coordinates, tiles, item, scratch);
    bool touched = fresh;
    for (int r = 0; r < move.removals; ++r) touched = touched || reaches(tile, move.removed[r]);
    for (int a = 0; a < move.additions; ++a) touched = touched || reaches(tile, move.added[a]);
    if (!touched) return;

    tile.stage(1);
    tile.recall();
    for (int a = 0; a < move.additions; ++a) static_cast<void>(tile.offer(move.added[a], true));
    const int first = tile.tile.first;
    // An object whose second nearest has now changed must be searched. So mark those that lose one.
    tile.each_pack([&](int slot, int i) {
      const Owners nearest = load<Owner>(tiles.owners[0] + first + i);
      const Owners second = load<Owner>(tile.before.owners + slot);
      const Owners mark = splat(Owner{-1});
      Owners owner = fresh ? mark : load<Owner>(tile.after.owners + slot);
      for (int r = 0; r < move.removals; ++r) {
        const Owner removed = move.removed[r];
        owner = nearest == removed ? mark : (second == removed ? mark : owner);
      }
      store(tile.after.owners + slot, owner);
    });
    tile.search_where(
        [&](int slot, int /*i*/) { return tile.after.owners[slot] != tile.before.owners[slot]; },
        solution, Move{},
        [&](int /*slot*/, int i, NearestTwo& found) {
          found.take(tiles.keys[0][first + i], tiles.owners[0][first + i]);
          found.take(tiles.keys[1][first + i], tiles.owners[1][first + i]);
        });
    summarize(tile, tiles.tiles[item]);
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool reaches(const StagedTile<M>& tile, int row) const {
    const Doubles bound = tile.bound([&](int k) { return splat(coordinates(row, k)); });
    return element<double>(bound, 0) <= tile.tile.reach[1];
  }

  KOKKOS_FORCEINLINE_FUNCTION void summarize(const StagedTile<M>& tile, Tile& stored) const {
    Tile summary = tile.tile;
    Doubles reach[2] = {};
    std::uint64_t bits = 0;
    tile.each_pack([&](int /*slot*/, int i) {
      reach[0] = Greater{}(load<double>(tiles.keys[0] + summary.first + i), reach[0]);
      reach[1] = Greater{}(load<double>(tiles.keys[1] + summary.first + i), reach[1]);
    });
    tile.each_object(
        [&](int /*slot*/, int i) { bits |= owner_bit(tiles.owners[0][summary.first + i]); });
    summary.reach[0] = tile.worker.template max<double>(reach[0]);
    summary.reach[1] = tile.worker.template max<double>(reach[1]);
    summary.owner_bits = tile.worker.bits_of_lanes(bits);
    if (tile.worker.leads()) stored = summary;
  }
};

}  // namespace shoal::detail::climb::inline SHOAL_ABI
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
