#pragma once

// The two kernels that form regions: one for a batch of neighbours, one for the move that is made.

#include <shoal/detail/clever/staged_tile.hpp>

namespace shoal::detail::climb::inline SHOAL_ABI {

/// Finds the objects that change region in each neighbour, and tells a recorder, which has:
///
///   std::int64_t scratch_words(batch);
///   void open(tile, batch, scratch);                          before a tile's first change
///   void record(tile, batch, number, neighbour, scratch);     it may overwrite keys and owners
template <class M, class Recorder>
struct FormNeighbours {
  /// The neighbours that share one staging of a tile.
  static constexpr int group = Traits::gpu ? 32 : 128;

  M metric;
  Coordinates coordinates;
  Tiles tiles;
  Solution current;
  Batch batch;
  Recorder recorder;

  void launch(const ExecutionSpace& exec) const {
    for_each_item("shoal::clever::form_neighbours", exec, tiles.count * groups(),
                  recorder_offset() + recorder.scratch_words(batch), *this);
  }

  KOKKOS_FUNCTION void operator()(const Worker& worker, int item, double* scratch) const {
    const StagedTile<M> tile(worker, metric, coordinates, tiles, item / groups(),
                             scratch + bounds_size());
    double* const notes = scratch + recorder_offset();
    const int first = item % groups() * group;
    const int count = Kokkos::min(batch.count - first, int{group});
    const double reach = batch.fresh ? infinity<double> : tiles.tiles[tile.number].reach[0];
    bound_sites(tile, first, count, scratch);

    bool staged = false;
    bool opened = false;
    for (int n = 0; n < count; ++n) {
      if (scratch[n] > reach) continue;
      if (!staged) tile.stage();
      staged = true;
      const Move& move = batch.moves[first + n];
      if (batch.fresh) {
        tile.recall(0);
      } else if (!form(tile, move, scratch + group + n, reach)) {
        continue;
      }
      if (!opened) recorder.open(tile, batch, notes);
      opened = true;
      recorder.record(tile, batch, first + n, Neighbour{current, move}, notes);
    }
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION int groups() const { return (batch.count + group - 1) / group; }
  [[nodiscard]] KOKKOS_FUNCTION int bounds_size() const {
    return (1 + 2 * batch.neighbourhood) * group;
  }
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t recorder_offset() const {
    return bounds_size() + StagedTile<M>::scratch_words(coordinates.dims);
  }

  /// For the group's neighbours: the least bound of their sites, and then the bound of each site.
  KOKKOS_FUNCTION void bound_sites(const StagedTile<M>& tile, int first, int count,
                                   double* bounds) const {
    for_packs(tile.worker, count, [&](int n) {
      Doubles least = splat(infinity<double>);
      for (int site = 0; site < 2 * batch.neighbourhood; ++site) {
        const Doubles bound = tile.bound(
            [&](int k) { return load<double>(batch.site(site, k, coordinates.dims) + first + n); });
        store(bounds + (1 + site) * group + n, bound);
        least = Lesser{}(bound, least);
      }
      store(bounds + n, least);
    });
    tile.worker.barrier();
  }

  /// Returns false if no object changes region, and then leaves the keys and owners undefined.
  KOKKOS_FUNCTION bool form(const StagedTile<M>& tile, const Move& move, const double* bounds,
                            double reach) const {
    bool may_lose = false;
    for (int r = 0; r < move.removals; ++r) {
      may_lose = may_lose || (bounds[r * group] <= reach &&
                              (tiles.tiles[tile.number].owner_bits & owner_bit(move.removed[r])) != 0);
    }
    const double fallen = may_lose ? tile.withdraw(current, move) : -1;
    bool changed = fallen >= 0;
    for (int a = 0; a < move.additions; ++a) {
      if (bounds[(batch.neighbourhood + a) * group] > Kokkos::max(reach, fallen)) continue;
      if (!tile.probe(move.added[a], changed ? tile.keys : tiles.keys[0] + tile.first)) continue;
      if (!changed) tile.recall(0);
      tile.admit(move.added[a]);
      changed = true;
    }
    return changed;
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

  KOKKOS_FUNCTION void operator()(const Worker& worker, int item, double* scratch) const {
    const StagedTile<M> tile(worker, metric, coordinates, tiles, item, scratch);
    bool touched = fresh;
    for (int r = 0; r < move.removals; ++r) touched = touched || reaches(tile, move.removed[r]);
    for (int a = 0; a < move.additions; ++a) touched = touched || reaches(tile, move.added[a]);
    if (!touched) return;

    tile.stage();
    tile.recall(1);
    for (int a = 0; a < move.additions; ++a) {
 if (tile.probe(move.added[a], tile.keys)) tile.admit(move.added[a]);
}
    const Move none;
    std::uint64_t owner_bits = 0;
    for_own(worker, tile.size, [&](int i) {
      const int at = tile.first + i;
      if (tiles.owners[0][at] < 0) return;
      if (fresh || is_stale(at, tile.owners[i])) {
        NearestTwo nearest = tile.search(i, solution, none);
        nearest.take(tiles.keys[0][at], tiles.owners[0][at]);
        nearest.take(tiles.keys[1][at], tiles.owners[1][at]);
      }
      owner_bits |= owner_bit(tiles.owners[0][at]);
    });
    owner_bits = worker.any_of_lanes(owner_bits);
    if (worker.leads()) tiles.tiles[item].owner_bits = owner_bits;
    for (int rank = 0; rank < 2; ++rank) {
      Doubles greatest{};
      for_packs(worker, tile.size, [&](int i) {
        greatest = Greater{}(load<double>(tiles.keys[rank] + tile.first + i), greatest);
      });
      const double reach = worker.max<double>(greatest);
      if (worker.leads()) tiles.tiles[item].reach[rank] = reach;
    }
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION bool reaches(const StagedTile<M>& tile, int row) const {
    const Doubles bound = tile.bound([&](int k) { return splat(coordinates(row, k)); });
    return element<double>(bound, 0) <= tiles.tiles[tile.number].reach[1];
  }

  /// `rival` is the object's second nearest, or an added representative that beats it.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_stale(int at, double rival) const {
    return rival != tiles.owners[1][at] ||
           contains(move.removed, move.removals, tiles.owners[0][at]) ||
           contains(move.removed, move.removals, tiles.owners[1][at]);
  }
};

}  // namespace shoal::detail::climb::inline SHOAL_ABI
