#pragma once

// A worker *stages* a tile by copying its objects to scratch memory, and then works out how moves
// would reassign them. An object's *owner* is its nearest representative. As in lane_array.hpp, a
// *slot* is an object's index among those of its lane.

#include <shoal/detail/clever/nearest_two.hpp>
#include <shoal/detail/lane_array.hpp>

// Offsets within a tile or a block fit an int, which is quicker on a GPU.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)
namespace shoal::detail::climb::inline SHOAL_ABI {

/// The objects of a tile are divided among the lanes of its worker.
using TileArray = LaneArray<tile_capacity, block>;

/// An Owner is a representative's mark, in a type whose packs match those of keys.
using Owner = TileArray::Integer;
using Owners = Pack<Owner>;
inline constexpr Owner nobody = nobody_mark;

/// A lane has at most this many of a tile's objects. On a GPU, arrays of this size stay in
/// registers.
inline constexpr int slots = TileArray::slots;

/// Assigns each of a lane's objects to a representative, and holds the key to it.
struct Assignment {
  alignas(Traits::load_bytes) double keys[slots];
  alignas(Traits::load_bytes) Owner owners[slots];
};

/// A *site* is a representative that a move adds.
struct Site {
  int mark;
  const double* point;
  int stride;

  KOKKOS_FORCEINLINE_FUNCTION double operator[](int k) const { return point[k * stride]; }
};

/// AllPacks and PackList list all or some of a lane's packs of objects, each by its first slot.
struct AllPacks {
  int count;
  KOKKOS_FORCEINLINE_FUNCTION int operator[](int j) const { return j * pack_size<double>; }
};
struct PackList {
  int count;
  int firsts[slots / pack_size<double>];
  KOKKOS_FORCEINLINE_FUNCTION int operator[](int j) const {
    return firsts[Kokkos::min(j, count - 1)];
  }
};

struct BitOr {
  template <class P>
  KOKKOS_FORCEINLINE_FUNCTION P operator()(P a, P b) const {
    return a | b;
  }
};

/// Holds a set of a lane's objects, as a bit for each slot.
struct ObjectSet {
  using Word = IndexOf<Owner>;
  static constexpr int word_bits = TileArray::slots_in_word;
  static constexpr int size = slots / word_bits;

  std::make_unsigned_t<Word> words[size];
};

template <class M>
class StagedTile {
 public:
  const Worker& worker;
  const M& metric;
  const Tile& summary;
  const int start;  ///< the tile's first position
  const int size;
  /// These assign the objects in the current solution, and after a move.
  Assignment before;
  Assignment after;
  /// These are the objects' second nearest representatives in the current solution.
  alignas(Traits::load_bytes) Owner seconds[slots];

  KOKKOS_FUNCTION static std::int64_t scratch_words(int dims) {
    return std::int64_t{dims} * tile_capacity;
  }

  KOKKOS_FORCEINLINE_FUNCTION StagedTile(const Worker& lanes, const M& distance,
                                         const Coordinates& coordinates, const Tiles& tiles,
                                         int number, double* scratch)
      : worker(lanes),
        metric(distance),
        summary(tiles.tiles[number]),
        start(summary.first),
        size(summary.size),
        coordinates_(coordinates),
        tiles_(tiles),
        box_(tiles.boxes + std::int64_t{number} * 2 * coordinates.dims),
        staged_(scratch) {}

  /// Calls body(slot, i) for each of this lane's objects, where i is its place in the tile. No
  /// other lane gets those objects, so these loops need no barriers between them.
  template <int Step = 1, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_object(const Body& body) const {
    TileArray::each<Step>(worker, size, body);
  }
  /// Calls body(slot, i) for the first object of each of this lane's packs.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_pack(const Body& body) const {
    each_object<pack_size<double>>(body);
  }

  /// Calls body(slot) for each of this lane's objects in a set. On a GPU the body is compiled once,
  /// and reaches an array in registers through TileArray::at() or pick().
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_slot(const ObjectSet& set, const Body& body) const {
    for (int w = 0; w < ObjectSet::size; ++w) {
      SHOAL_KEEP_LOOP
      for (auto rest = set.words[w]; rest != 0; rest &= rest - 1) {
        body(w * ObjectSet::word_bits + Kokkos::Experimental::countr_zero_builtin(rest));
      }
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION AllPacks all_packs() const {
    return {size / (pack_size<double> * Worker::lanes)};
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int dims() const { return coordinates_.dims; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double middle(int k) const {
    return (box_[k] + box_[dims() + k]) / 2;
  }
  /// Returns coordinate k of object i. The same coordinate of the block's later objects follows it
  /// in memory.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const double& coordinate(int i, int k) const {
    return object(i)[k * span];
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const int* rows() const { return tiles_.rows + start; }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Owner lowest(const Owners& owners) const {
    return worker.least_of_lanes(join_elements<Owner>(owners, Lesser{}));
  }

  /// Fetches the coordinates, `before` and `seconds`.
  KOKKOS_FORCEINLINE_FUNCTION void stage(const Solution& solution) {
    if (coordinates_.floats.data != nullptr) {
      gather(coordinates_.floats);
    } else {
      gather(coordinates_.doubles);
    }
    each_pack([&](int slot, int i) {
      store(before.keys + slot, load<double>(tiles_.keys[0] + start + i));
    });
    each_object([&](int slot, int i) {
      before.owners[slot] = solution.marks[tiles_.owners[0][start + i]];
      seconds[slot] = solution.marks[tiles_.owners[1][start + i]];
    });
  }

  /// Returns a lower bound on the keys from the tile's objects to the points with coordinates
  /// site(k). It is the key from the bounding box, less a margin for rounding.
  template <class Site>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Doubles bound(const Site& site) const {
    Doubles sum{};
    if (!bounds_boxes(metric)) return sum;
    const int dims = coordinates_.dims;
    with_terms(metric, [&](const auto& m) {
      SHOAL_PIPELINE
      for (int k = 0; k < dims; ++k) {
        const Doubles at = site(k);
        const Doubles corner = Lesser{}(Greater{}(at, splat(box_[k])), splat(box_[dims + k]));
        sum = add_packs<double>(m, sum, corner, at);
      }
    });
    return sum * (1 - 1e-12);
  }

  /// Makes `after` a copy of `before`.
  KOKKOS_FORCEINLINE_FUNCTION void reset_after() {
    each_pack([&](int slot, int /*i*/) {
      store(after.keys + slot, load<double>(before.keys + slot));
      store(after.owners + slot, load<Owner>(before.owners + slot));
    });
  }

  /// Assigns every object to its second nearest representative, in `after`.
  KOKKOS_FORCEINLINE_FUNCTION void assign_to_seconds() {
    each_pack([&](int slot, int i) {
      store(after.keys + slot, load<double>(tiles_.keys[1] + start + i));
      store(after.owners + slot, load<Owner>(seconds + slot));
    });
  }

  /// Assigns every object, in `after`, to the nearest representative that the edit does not remove.
  /// `nearest` and `second` have a bit for each removal that may be the nearest, or the second
  /// nearest, of an object here. Returns a bound on the new keys of the objects that lose their
  /// owner, or -1 if none does.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double apply_removals(const Solution& current,
                                                                  const Edit& edit,
                                                                  unsigned nearest,
                                                                  unsigned second) {
    reset_after();
    const double* const second_keys = tiles_.keys[1] + start;
    Doubles worst = splat(-1.0);
    // An object that loses its nearest falls back on its second. If that is removed too, the object
    // needs a new search.
    each_removal(edit, nearest, [&](Owner removed, int slot, int i) {
      const auto lost = load<Owner>(before.owners + slot) == removed;
      const Doubles key = load<double>(second_keys + i);
      const Owners owner = load<Owner>(seconds + slot);
      store(after.keys + slot, lost ? key : load<double>(after.keys + slot));
      store(after.owners + slot, lost ? owner : load<Owner>(after.owners + slot));
      worst = Greater{}(lost ? key : splat(-1.0), worst);
    });
    const bool single = (nearest & (nearest - 1)) == 0;
    each_removal(edit, single ? second & ~nearest : second,
                 [&](Owner removed, int slot, int /*i*/) {
                   const auto lost = load<Owner>(after.owners + slot) == removed;
                   store(after.keys + slot,
                         lost ? splat(infinity<double>) : load<double>(after.keys + slot));
                   worst = lost ? splat(infinity<double>) : worst;
                 });
    const double greatest = worker.max<double>(worst);
    if (greatest == infinity<double>) {
      search(where([&](int slot) { return load<double>(after.keys + slot) == infinity<double>; }),
             current, edit, [&](int slot, int /*i*/, NearestTwo& found) {
               found.take(after.keys[slot], after.owners[slot]);
             });
    }
    return greatest;
  }

  /// Lets a new representative take the objects of these packs to which it is nearer than their
  /// owners. `moved` says whether `after` has been filled in yet, and the result says whether it is
  /// now.
  template <class Packs>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool offer(const Site& site, const Packs& packs,
                                                       bool moved) {
    alignas(Traits::load_bytes) double offers[slots];
    with_terms(metric, [&](const auto& m) { measure(m, site, packs, offers); });
    if (!moved) {
      Doubles margin = splat(infinity<double>);
      each_of(packs, [&](int slot, int /*i*/) {
        margin = Lesser{}(load<double>(offers + slot) - load<double>(before.keys + slot), margin);
      });
      if (!worker.any_lane(join_elements<double>(margin, Lesser{}) <= 0)) return false;
      reset_after();
    }
    const Owners mark = splat<Owner>(site.mark);
    each_of(packs, [&](int slot, int /*i*/) {
      const Doubles offered = load<double>(offers + slot);
      const Doubles key = load<double>(after.keys + slot);
      const Owners owner = load<Owner>(after.owners + slot);
      const Owners if_tied = offered == key ? Lesser{}(mark, owner) : owner;
      store(after.owners + slot, offered < key ? mark : if_tied);
      store(after.keys + slot, Lesser{}(offered, key));
    });
    return true;
  }

  /// Returns the set of objects for which holds(slot) is true. `holds` answers for a pack at a
  /// time.
  template <class Holds>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION ObjectSet where(const Holds& holds) const {
    using Word = ObjectSet::Word;
    const Pack<Word> firsts = splat(Word{1}) << count_from<Owner>(0);
    ObjectSet set{};
    for (int w = 0; w < ObjectSet::size; ++w) {
      Pack<Word> found{};
      SHOAL_UNROLL
      for (int bit = 0; bit < ObjectSet::word_bits; bit += pack_size<double>) {
        const int slot = w * ObjectSet::word_bits + bit;
        if (slot * Worker::lanes / block * block >= size) break;
        found = holds(slot) ? found | firsts << bit : found;
      }
      set.words[w] = join_elements<Word>(found, BitOr{});
    }
    return set;
  }

  /// Returns the number of objects in the set, summed over all lanes.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int size_of(const ObjectSet& set) const {
    int own = 0;
    for (const auto word : set.words) own += Kokkos::Experimental::popcount_builtin(word);
    return worker.sum_of_lanes(own);
  }

  /// Finds the two nearest representatives of each object of the set, and calls use(slot, i,
  /// found).
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void search(const ObjectSet& set, const Solution& solution,
                                          const Edit& edit, const Use& use) const {
    each_slot(set, [&](int slot) {
      const double* const point = object(slot * Worker::lanes + worker.lane());
      NearestTwo found(metric, solution, edit, [point](int k) { return point[k * span]; });
      TileArray::at(worker, size, slot, [&](int own, int i) { use(own, i, found); });
    });
  }

 private:
  /// Scratch memory holds the same coordinate of this many objects side by side.
  static constexpr int span = TileArray::side_by_side;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double* object(unsigned i) const {
    return staged_ + std::int64_t{i / span} * coordinates_.dims * span + i % span;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void gather(const Points<T> points) const {
    // The rows are scattered, so each is a cache miss unless it is prefetched well ahead.
    constexpr int ahead = Tuning::prefetch_rows;
    const int* const from = rows();
    for (int i = worker.lane() - ahead; i < size; i += Worker::lanes) {
      if (i + ahead < size) SHOAL_PREFETCH(points.row(from[i + ahead]));
      if (i < 0) continue;
      double* const to = object(i);
      SHOAL_PIPELINE
      for (int k = 0; k < points.dims; ++k) to[k * span] = points(from[i], k);
    }
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_of(AllPacks /*packs*/, const Body& body) const {
    each_pack(body);
  }
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_of(const PackList& packs, const Body& body) const {
    for (int j = 0; j < packs.count; ++j) body(packs.firsts[j], packs.firsts[j]);
  }

  /// Calls body(mark, slot, i) for each pack, and each of the removals that have a bit.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_removal(const Edit& edit, unsigned bits,
                                                const Body& body) const {
    SHOAL_KEEP_LOOP
    for (; bits != 0; bits &= bits - 1) {
      const Owner removed = edit.removed[Kokkos::Experimental::countr_zero_builtin(bits)];
      each_pack([&](int slot, int i) { body(removed, slot, i); });
    }
  }

  /// Writes the key from each object of these packs to the site.
  template <class Adder, class Packs>
  KOKKOS_FORCEINLINE_FUNCTION void measure(const Adder& adder, const Site& site, const Packs& packs,
                                           double* keys) const {
    constexpr int together = TileArray::packs_together;
    for (int first = 0; first < TileArray::end_of_packs(packs.count); first += together) {
      Doubles sums[together] = {};
      SHOAL_PIPELINE
      for (int k = 0; k < dims(); ++k) {
        const Doubles at = splat(site[k]);
        SHOAL_UNROLL
        for (int p = 0; p < together; ++p) {
          if (TileArray::lacks_pack(p, packs.count)) continue;
          const double& own = coordinate(packs[first + p] * Worker::lanes + worker.lane(), k);
          sums[p] = add_packs<double>(adder, sums[p], load<double>(&own), at);
        }
      }
      SHOAL_UNROLL
      for (int p = 0; p < together; ++p) store(keys + packs[first + p], sums[p]);
    }
  }

  const Coordinates& coordinates_;
  const Tiles& tiles_;
  const double* box_;
  double* staged_;
};

}  // namespace shoal::detail::climb::inline SHOAL_ABI
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
