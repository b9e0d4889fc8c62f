#pragma once

// Objects are sorted into *tiles*, which are small groups of nearby objects with a bounding box. A
// move changes the regions only locally, so most tiles can be skipped after a test of their box. An
// object's *position* is its index in the sorted order.

#include <shoal/detail/clever/metric_kinds.hpp>
#include <shoal/detail/tuning.hpp>

namespace shoal::detail::climb {

/// Objects are handled a block at a time: one for each lane of a GPU, or a few packs of a CPU.
inline constexpr int block = 32;
inline constexpr int tile_capacity = Tuning::tile_objects;

/// Tiles know a representative by its *id*, which it keeps for as long as it is a representative.
/// Two ids are reserved. filler_id owns the positions that only pad a block, and nobody_id stands
/// for a missing representative, such as the second nearest where there is only one.
inline constexpr int filler_id = 0;
inline constexpr int nobody_id = 1;
inline constexpr int first_id = 2;

/// Holds a set of ids as a Bloom filter, with a word for each of an id's two lowest digits in base
/// 64.
struct IdSet {
  std::int64_t words[2];

  KOKKOS_FORCEINLINE_FUNCTION void insert(int id) {
    words[0] |= std::int64_t{id >= first_id} << (id & 63);
    words[1] |= std::int64_t{id >= first_id} << (id >> 6 & 63);
  }
  /// Tells whether the set may hold a 64-bit id, or each of a pack of them. It holds no negative
  /// id.
  template <class Ids>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto may_hold(Ids ids) const {
    const Ids low = (Ids{} + words[0]) >> (ids & 63);
    const Ids high = (Ids{} + words[1]) >> (ids >> 6 & 63);
    return (low & high & ~(ids >> 63) & 1) != 0;
  }
};

/// Summarises objects that lie close together, at consecutive positions. Its size is a multiple of
/// `block`.
struct Tile {
  int first;
  int size;
  /// These are the greatest key of an object to its nearest representative, and to its second
  /// nearest.
  double reach[2];
  /// These hold the ids of its objects' nearest representatives, and of their second nearest.
  IdSet owners[2];
};

/// Holds all tiles, and each object's two nearest representatives by position. A position that only
/// pads a block repeats an object of its tile, and has the key -1, so that no representative ever
/// takes it.
struct Tiles {
  int count;
  Tile* tiles;
  const double* boxes;   ///< for each tile, its least coordinates and then its greatest
  const int* rows;       ///< by position: the object
  const int* positions;  ///< by object: the position
  double* keys[2];       ///< to the nearest and the second nearest representative
  int* owners[2];        ///< the ids of those representatives
};

/// Sorts the objects into tiles. Their order may differ from run to run, and no result depends on
/// it.
class Tiling {
 public:
  Tiling(const ExecutionSpace& exec, const Coordinates& coordinates);

  [[nodiscard]] Tiles tiles() const;

 private:
  Vector<Tile> tiles_;
  Matrix<double> boxes_;
  Vector<int> rows_;
  Vector<int> positions_;
  Matrix<double> keys_;
  Matrix<int> owners_;
};

}  // namespace shoal::detail::climb
