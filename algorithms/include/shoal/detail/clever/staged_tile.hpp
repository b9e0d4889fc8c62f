#pragma once

// Region formation. A worker stages one tile, and finds what moves do to its objects.

#include <shoal/detail/clever/nearest_two.hpp>

// Offsets within a tile or a block fit an int, which is quicker on a GPU.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)
namespace shoal::detail::climb::inline SHOAL_ABI {

/// A representative's row, in a type whose packs match those of keys.
using Owner = std::conditional_t<Traits::gpu, int, double>;
using Owners = Pack<Owner>;
inline constexpr Owner nobody = no_row;

/// A lane's share of a tile's objects. On a GPU, arrays of so many stay in registers.
inline constexpr int slots = tile_capacity / Worker::lanes;

/// A representative for each of a lane's objects, and the key to it.
struct Seating {
  alignas(Traits::load_bytes) double keys[slots];
  alignas(Traits::load_bytes) Owner owners[slots];
};

template <class M>
class StagedTile {
 public:
  const Worker& worker;
  const M& metric;
  const Tile tile;
  /// In the current solution, and after a move.
  Seating before;
  Seating after;

  KOKKOS_FUNCTION static std::int64_t scratch_words(int dims) {
    return std::int64_t{dims} * tile_capacity;
  }

  KOKKOS_FORCEINLINE_FUNCTION StagedTile(const Worker& lanes, const M& distance,
                                         const Coordinates& coordinates, const Tiles& tiles,
                                         int number, double* scratch)
      : worker(lanes),
        metric(distance),
        tile(tiles.tiles[number]),
        coordinates_(coordinates),
        tiles_(tiles),
        box_(tiles.boxes + std::int64_t{number} * 2 * coordinates.dims),
        staged_(scratch) {}

  /// Calls body(slot, i) for each of this lane's objects, where i is its place in the tile. Since
  /// no other lane gets them, these loops need no barriers between them.
  template <int Step = 1, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_object(const Body& body) const {
    const int size = tile.size;
    if constexpr (Traits::gpu) {
      SHOAL_UNROLL
      for (int slot = 0; slot < slots; ++slot) {
        if (slot * block < size) body(slot, slot * block + worker.lane());
      }
    } else if constexpr (Step == 1) {
      for (int i = 0; i < size; ++i) body(i, i);
    } else {
      for (int first = 0; first < size; first += block) {
        SHOAL_UNROLL
        for (int i = 0; i < block; i += Step) body(first + i, first + i);
      }
    }
  }
  /// The same for the first object of each pack.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_pack(const Body& body) const {
    each_object<pack_size<double>>(body);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const int* rows() const {
    return tiles_.rows + tile.first;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Owner lowest(const Owners& owners) const {
    return worker.least_of_lanes(join_elements<Owner>(owners, Lesser{}));
  }

  /// Fetches the coordinates, and seats `before` at the representatives of this rank, from 0.
  KOKKOS_FORCEINLINE_FUNCTION void stage(int rank) {
    if (coordinates_.floats.data != nullptr) {
      gather(coordinates_.floats);
    } else {
      gather(coordinates_.doubles);
    }
    each_pack([&](int slot, int i) {
      store(before.keys + slot, load<double>(tiles_.keys[rank] + tile.first + i));
      store(before.owners + slot, load<Owner>(tiles_.owners[rank] + tile.first + i));
    });
  }

  /// A little under the least key that any object of the tile can have to site(k).
  template <class Site>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Doubles bound(const Site& site) const {
    Doubles sum{};
    if (!bounds_boxes(metric)) return sum;
    const int dims = coordinates_.dims;
    with_terms(metric, [&](const auto& m) {
      for (int k = 0; k < dims; ++k) {
        const Doubles at = site(k);
        const Doubles corner = Lesser{}(Greater{}(at, splat(box_[k])), splat(box_[dims + k]));
        sum = add_packs<double>(m, sum, corner, at);
      }
    });
    return sum * (1 - 1e-12);
  }

  /// Seats every object as before.
  KOKKOS_FORCEINLINE_FUNCTION void recall() {
    each_pack([&](int slot, int /*i*/) {
      store(after.keys + slot, load<double>(before.keys + slot));
      store(after.owners + slot, load<Owner>(before.owners + slot));
    });
  }

  /// Seats every object at the nearest representative that the move leaves. Returns the greatest
  /// key among those that lose theirs, or -1.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double withdraw(const Solution& current,
                                                            const Move& move) {
    const double* const second_keys = tiles_.keys[1] + tile.first;
    const int* const second_owners = tiles_.owners[1] + tile.first;
    const int removals = move.removals;
    Doubles worst = splat(-1.0);
    each_pack([&](int slot, int i) {
      const Owners nearest = load<Owner>(before.owners + slot);
      const Owners second = load<Owner>(second_owners + i);
      Doubles fallback = load<double>(second_keys + i);
      Owners owner = nearest;
      SHOAL_KEEP_LOOP
      for (int r = 0; r < removals; ++r) {
        const Owner removed = move.removed[r];
        fallback = second == removed ? splat(infinity<double>) : fallback;
        owner = nearest == removed ? second : owner;
      }
      store(after.keys + slot, owner == nearest ? load<double>(before.keys + slot) : fallback);
      store(after.owners + slot, owner);
      worst = Greater{}(owner == nearest ? splat(-1.0) : fallback, worst);
    });
    const double greatest = worker.max<double>(worst);
    if (greatest == infinity<double>) {
      search_where([&](int slot, int /*i*/) { return after.keys[slot] == infinity<double>; },
                   current, move,
                   [&](int slot, int /*i*/, NearestTwo& found) {
                     found.take(after.keys[slot], after.owners[slot]);
                   });
    }
    return greatest;
  }

  /// Lets a new representative take the objects to which it is nearer. `moved` says whether `after`
  /// is in force yet, and so does the result.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool offer(int representative, bool moved) {
    alignas(Traits::load_bytes) double offers[slots];
    with_terms(metric, [&](const auto& m) { measure(m, representative, offers); });
    if (!moved) {
      Doubles margin = splat(infinity<double>);
      each_pack([&](int slot, int /*i*/) {
        margin = Lesser{}(load<double>(offers + slot) - load<double>(before.keys + slot), margin);
      });
      if (!worker.any_lane(join_elements<double>(margin, Lesser{}) <= 0)) return false;
      recall();
    }
    const Owners row = splat<Owner>(representative);
    each_pack([&](int slot, int /*i*/) {
      const Doubles offered = load<double>(offers + slot);
      const Doubles key = load<double>(after.keys + slot);
      const Owners owner = load<Owner>(after.owners + slot);
      const Owners if_tied = offered == key ? Lesser{}(row, owner) : owner;
      store(after.owners + slot, offered < key ? row : if_tied);
      store(after.keys + slot, Lesser{}(offered, key));
    });
    return true;
  }

  /// Calls use(slot, i, its nearest two) for each object for which wanted(slot, i).
  template <class Wanted, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void search_where(const Wanted& wanted, const Solution& solution,
                                                const Move& move, const Use& use) const {
    // The search is compiled once, while each slot is named by a constant, as registers need.
    const auto in_slot = [&](int slot, const auto& body) {
      if constexpr (Traits::gpu) {
        each_object([&](int own, int i) {
          if (own == slot) body(own, i);
        });
      } else {
        body(slot, slot);
      }
    };
    SHOAL_KEEP_LOOP
    for (int slot = 0; slot * Worker::lanes < tile.size; ++slot) {
      bool is_wanted = false;
      in_slot(slot, [&](int own, int i) { is_wanted = wanted(own, i); });
      if (!is_wanted) continue;
      const double* const point = object(slot * Worker::lanes + worker.lane());
      NearestTwo found(metric, solution, move, [point](int k) { return point[k * span]; });
      in_slot(slot, [&](int own, int i) { use(own, i, found); });
    }
  }

 private:
  /// The objects whose keys are summed side by side. Scratch memory holds each coordinate of a
  /// span.
  static constexpr int span = Traits::gpu ? tile_capacity : block;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double* object(unsigned i) const {
    return staged_ + std::int64_t{i / span} * coordinates_.dims * span + i % span;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void gather(const Points<T> points) const {
    // The rows are scattered, so each is a cache miss unless it is asked for well ahead.
    constexpr int ahead = Traits::gpu ? 0 : 48;
    const int* const from = rows();
    for (int i = worker.lane() - ahead; i < tile.size; i += Worker::lanes) {
      if (i + ahead < tile.size) SHOAL_PREFETCH(points.row(from[i + ahead]));
      if (i < 0) continue;
      double* const to = object(i);
      SHOAL_PIPELINE
      for (int k = 0; k < points.dims; ++k) to[k * span] = points(from[i], k);
    }
  }

  template <class Adder>
  KOKKOS_FORCEINLINE_FUNCTION void measure(const Adder& adder, int representative,
                                           double* keys) const {
    if (coordinates_.floats.data != nullptr) {
      measure_from(adder, coordinates_.floats, representative, keys);
    } else {
      measure_from(adder, coordinates_.doubles, representative, keys);
    }
  }

  template <class Adder, class T>
  KOKKOS_FORCEINLINE_FUNCTION void measure_from(const Adder& adder, const Points<T> points,
                                                int representative, double* keys) const {
    constexpr int step = pack_size<double> * Worker::lanes;
    const int size = tile.size;
    for (int first = 0; first < (Traits::gpu ? 1 : size); first += span) {
      const double* const own = object(first + worker.lane());
      Doubles sums[span / step] = {};
      SHOAL_PIPELINE
      for (int k = 0; k < points.dims; ++k) {
        const Doubles at = splat<double>(points(representative, k));
        SHOAL_UNROLL
        for (int p = 0; p < span / step; ++p) {
          if (p * step >= block && p * step >= size) continue;
          sums[p] = add_packs<double>(adder, sums[p], load<double>(own + k * span + p * step), at);
        }
      }
      SHOAL_UNROLL
      for (int p = 0; p < span / step; ++p) store(keys + first + p * pack_size<double>, sums[p]);
    }
  }

  const Coordinates& coordinates_;
  const Tiles& tiles_;
  const double* box_;
  double* staged_;
};

}  // namespace shoal::detail::climb::inline SHOAL_ABI
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
