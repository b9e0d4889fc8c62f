#pragma once

// Region formation. A worker stages one tile, and finds what moves do to its objects.

#include <shoal/detail/clever/nearest_two.hpp>
#include <shoal/detail/lane_array.hpp>

// Offsets within a tile or a block fit an int, which is quicker on a GPU.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)
namespace shoal::detail::climb::inline SHOAL_ABI {

/// The objects of a tile are divided among the lanes of its worker.
using TileArray = LaneArray<tile_capacity, block>;

/// A representative's mark, in a type whose packs match those of keys.
using Owner = TileArray::Integer;
using Owners = Pack<Owner>;
inline constexpr Owner nobody = nobody_mark;

/// A lane's share of a tile's objects. On a GPU, arrays of so many stay in registers.
inline constexpr int slots = TileArray::slots;

/// A representative for each of a lane's objects, and the key to it.
struct Assignment {
  alignas(Traits::load_bytes) double keys[slots];
  alignas(Traits::load_bytes) Owner owners[slots];
};

/// A representative that a move adds.
struct Site {
  int mark;
  const double* point;
  int stride;

  KOKKOS_FORCEINLINE_FUNCTION double operator[](int k) const { return point[k * stride]; }
};

/// A lane's packs of objects, each given by its first slot: all of them, or some.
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

/// A bit for each of a lane's slots.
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
  const int start;  ///< its first position
  const int size;
  /// In the current solution, and after a move.
  Assignment before;
  Assignment after;
  /// The second nearest in the current solution.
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

  /// Calls body(slot, i) for each of this lane's objects, where i is its place in the tile. Since
  /// no other lane gets them, these loops need no barriers between them.
  template <int Step = 1, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_object(const Body& body) const {
    TileArray::each<Step>(worker, size, body);
  }
  /// The same for the first object of each pack.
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
  /// Those of the later objects of its block follow it.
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

  /// A little under the least key that any object of the tile can have to site(k).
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

  /// Seats every object as before.
  KOKKOS_FORCEINLINE_FUNCTION void recall() {
    each_pack([&](int slot, int /*i*/) {
      store(after.keys + slot, load<double>(before.keys + slot));
      store(after.owners + slot, load<Owner>(before.owners + slot));
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void seat_at_seconds() {
    each_pack([&](int slot, int i) {
      store(after.keys + slot, load<double>(tiles_.keys[1] + start + i));
      store(after.owners + slot, load<Owner>(seconds + slot));
    });
  }

  /// Seats every object at the nearest representative that the edit leaves. `nearest` and `second`
  /// have a bit for each of its removals that may be such a one to an object here. Returns a bound
  /// on the keys of those that lose theirs, or -1.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double withdraw(const Solution& current,
                                                            const Edit& edit, unsigned nearest,
                                                            unsigned second) {
    recall();
    const double* const second_keys = tiles_.keys[1] + start;
    Doubles worst = splat(-1.0);
    // Those that lose their nearest fall back on the second, and may then lose that too.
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

  /// Lets a new representative take the objects of these packs to which it is nearer. `moved` says
  /// whether `after` is in force yet, and so does the result.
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
      recall();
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

  /// The objects for which holds(slot) is true, which is asked a pack at a time.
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

  /// Over all lanes.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int size_of(const ObjectSet& set) const {
    int own = 0;
    for (const auto word : set.words) own += Kokkos::Experimental::popcount_builtin(word);
    return worker.sum_of_lanes(own);
  }

  /// Calls use(slot, i, its nearest two) for each object of the set.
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
  /// The objects whose keys are summed side by side. Scratch memory holds each coordinate of a
  /// span.
  static constexpr int span = TileArray::side_by_side;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double* object(unsigned i) const {
    return staged_ + std::int64_t{i / span} * coordinates_.dims * span + i % span;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void gather(const Points<T> points) const {
    // The rows are scattered, so each is a cache miss unless it is asked for well ahead.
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
