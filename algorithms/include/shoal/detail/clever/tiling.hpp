#pragma once

#include <shoal/detail/clever/metric_kinds.hpp>
#include <shoal/detail/tuning.hpp>

namespace shoal::detail::climb {

/// Objects are handled a block at a time: one for each lane of a GPU, or a few packs of a CPU.
inline constexpr int block = 32;
inline constexpr int tile_capacity = Tuning::tile_objects;

/// Tiles know a representative by its *slot*, which it keeps for as long as it is one. These two
/// stand for that of a position that only fills a block, and for a second nearest that is lacking.
inline constexpr int filler_slot = 0;
inline constexpr int nobody_slot = 1;
inline constexpr int first_slot = 2;

/// A Bloom filter, with a word for each of a slot's two lowest digits in base 64.
struct SlotSet {
  std::int64_t words[2];

  KOKKOS_FORCEINLINE_FUNCTION void insert(int slot) {
    words[0] |= std::int64_t{slot >= first_slot} << (slot & 63);
    words[1] |= std::int64_t{slot >= first_slot} << (slot >> 6 & 63);
  }
  /// Takes one 64-bit slot or a pack of them. It holds none that is negative.
  template <class Slots>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto may_hold(Slots slots) const {
    const Slots low = (Slots{} + words[0]) >> (slots & 63);
    const Slots high = (Slots{} + words[1]) >> (slots >> 6 & 63);
    return (low & high & ~(slots >> 63) & 1) != 0;
  }
};

/// Objects that lie close together, at consecutive positions. Its size is a multiple of `block`.
struct Tile {
  int first;
  int size;
  /// The greatest key of an object to its nearest representative, and to its second nearest.
  double reach[2];
  /// The nearest representatives of its objects, and the second nearest.
  SlotSet owners[2];
};

/// Each object's two nearest representatives, by position. A position that only fills a block
/// repeats a row of its tile, and has the key -1, so that nothing ever takes it.
struct Tiles {
  int count;
  Tile* tiles;
  const double* boxes;  ///< for each tile, its least coordinates and then its greatest
  const int* rows;
  const int* positions;  ///< by row
  double* keys[2];
  int* owners[2];  ///< slots
};

/// Sorts the objects into tiles. Their order is not repeatable, and no result depends on it.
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
