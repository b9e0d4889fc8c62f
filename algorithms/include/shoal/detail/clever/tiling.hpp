#pragma once

#include <shoal/detail/clever/objects.hpp>

namespace shoal::detail::climb {

/// Objects are handled a block at a time: one for each lane of a GPU, or a few packs of a CPU.
inline constexpr int block = 32;
inline constexpr int tile_capacity = Traits::gpu ? 128 : 256;
/// Above every row.
inline constexpr int no_row = largest<int>;

/// Objects that lie close together, at consecutive positions. Its size is a multiple of `block`.
struct Tile {
  int first;
  int size;
  /// The greatest key of an object to its nearest representative, and to its second nearest.
  double reach[2];
  /// The owner_bit() of each representative that has an object here.
  std::uint64_t owner_bits;
};

KOKKOS_FORCEINLINE_FUNCTION std::uint64_t owner_bit(int row) {
  return std::uint64_t{1} << (static_cast<std::uint32_t>(row) * 0x9E3779B9U >> 26U);
}

/// Each object's two nearest representatives, by position. A position that only fills a block
/// repeats a row of its tile, and has the key and the owner -1, so that nothing ever takes it.
struct Tiles {
  int count;
  Tile* tiles;
  const double* boxes;  ///< for each tile, its least coordinates and then its greatest
  const int* rows;
  const int* positions;  ///< by row
  double* keys[2];
  int* owners[2];  ///< the representatives' rows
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
