#pragma once

// A worker can keep an array of up to Capacity entries, divided among its lanes. On a CPU the one
// lane has them all, in memory. On a GPU each lane has a few, in registers, which can only be named
// by constants. An entry's *place* is its index in the whole array, and its *slot* is its index
// among those of its lane.

#include <shoal/detail/worker.hpp>

namespace shoal::detail::inline SHOAL_ABI {

/// Hides how that array is laid out. The number of entries in use must be a multiple of Block.
template <int Capacity, int Block>
struct LaneArray {
  static constexpr int slots = Capacity / Worker::lanes;
  /// Entries that are whole numbers have this type, so that their packs have as many elements as
  /// packs of doubles.
  using Integer = std::conditional_t<Traits::gpu, int, double>;
  /// One word of a bit set covers this many slots.
  static constexpr int slots_in_word = Traits::gpu ? slots : 64;
  /// In scratch memory, the same coordinate of this many entries lies side by side.
  static constexpr int side_by_side = Traits::gpu ? Capacity : Block;
  /// A loop over a lane's packs takes this many at a time. A GPU's lane has no more than that, and
  /// a CPU's blocks are multiples of it.
  static constexpr int packs_together = 4;

  /// Calls body(slot, place) for every Step-th of this lane's entries among the first `size`.
  template <int Step, class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void each([[maybe_unused]] const Worker& worker, int size,
                                               const Body& body) {
    if constexpr (Traits::gpu) {
      SHOAL_UNROLL
      for (int slot = 0; slot < slots; ++slot) {
        if (slot * Block < size) body(slot, slot * Block + worker.lane());
      }
    } else if constexpr (Step == 1) {
      for (int i = 0; i < size; ++i) body(i, i);
    } else {
      for (int first = 0; first < size; first += Block) {
        SHOAL_UNROLL
        for (int i = 0; i < Block; i += Step) body(first + i, first + i);
      }
    }
  }

  /// Calls body(slot, place) for one slot that is known only at run time.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void at([[maybe_unused]] const Worker& worker,
                                             [[maybe_unused]] int size, int slot,
                                             const Body& body) {
    if constexpr (Traits::gpu) {
      each<1>(worker, size, [&](int own, int place) {
        if (own == slot) body(own, place);
      });
    } else {
      body(slot, slot);
    }
  }

  /// Returns values[slot], for a slot that is known only at run time.
  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static T pick(const T (&values)[slots], int slot) {
    T value = values[Traits::gpu ? 0 : slot];
    SHOAL_UNROLL
    for (int own = 1; own < (Traits::gpu ? slots : 0); ++own) {
      value = own == slot ? values[own] : value;
    }
    return value;
  }

  /// These two bound a loop that takes packs_together of a lane's `count` packs in each iteration.
  /// The first returns where the loop ends, and the second tells whether an iteration must leave
  /// out its pack p.
  KOKKOS_FORCEINLINE_FUNCTION static int end_of_packs(int count) { return Traits::gpu ? 1 : count; }
  KOKKOS_FORCEINLINE_FUNCTION static bool lacks_pack(int p, int count) {
    return Traits::gpu && p > 0 && p >= count;
  }

  /// Tells the compiler that the contents of `dead` will not be read again, which frees the
  /// registers that hold them. `alive` is any other array of the same type that is in use.
  template <class Array>
  KOKKOS_FORCEINLINE_FUNCTION static void discard([[maybe_unused]] Array& dead,
                                                  [[maybe_unused]] const Array& alive) {
    if constexpr (Traits::gpu) dead = alive;
  }
};

/// Describes how a few rows of up to MaxDepth coordinates are *staged*, that is, copied to a
/// worker's scratch memory. A GPU reads one coordinate of several rows with a wide load, and a CPU
/// writes consecutive coordinates of one row with a wide store.
template <class T, int Rows, int MaxDepth>
struct StagedLayout {
  static constexpr int row_step = Traits::gpu ? 1 : MaxDepth;
  static constexpr int depth_step = Traits::gpu ? Rows : 1;
  static constexpr int widest = Traits::load_bytes / int{sizeof(T)};
  /// One load reads the same coordinate of this many rows.
  static constexpr int row_run = Traits::gpu ? (Rows < widest ? Rows : widest) : 1;

  [[nodiscard]] KOKKOS_FUNCTION static int bytes(int dims) {
    const int depth = Traits::gpu ? round_up(Kokkos::min(dims, int{MaxDepth}), 4) : MaxDepth;
    return Rows * depth * int{sizeof(T)};
  }
};

}  // namespace shoal::detail::inline SHOAL_ABI
