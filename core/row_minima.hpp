#pragma once

// The least element of each of several packs, over a worker's lanes, for less than one by one.

#include <shoal/detail/worker.hpp>
#include <utility>

namespace shoal::detail::inline SHOAL_ABI {

/// The lesser of each two neighbouring elements: those of `a`, and then those of `b`.
template <class P, int... E>
KOKKOS_FORCEINLINE_FUNCTION P lesser_of_pairs(P a, P b,
                                              std::integer_sequence<int, E...> /*elements*/) {
#if SHOAL_PACK_BYTES == 0
  return Lesser{}(a, b);
#else
  return Lesser{}(__builtin_shufflevector(a, b, (2 * E)...),
                  __builtin_shufflevector(a, b, (2 * E + 1)...));
#endif
}

/// Turns the bits of a float into an integer of the same order, and back.
KOKKOS_FORCEINLINE_FUNCTION int flip_if_negative(int bits) {
  return bits ^ ((bits >> 31) & largest<int>);
}

/// least[r] becomes the least element of pack_of(r), none of which may be a NaN.
template <class T, int Rows, class PackOf>
KOKKOS_FORCEINLINE_FUNCTION void least_by_row(const Worker& worker, T (&least)[Rows],
                                              const PackOf& pack_of) {
  constexpr int size = pack_size<T>;
  if constexpr (size == 1) {
    SHOAL_UNROLL
    for (int r = 0; r < Rows; ++r) {
      if constexpr (std::is_same_v<T, float>) {
        const int key = flip_if_negative(Kokkos::bit_cast<int>(pack_of(r)));
        least[r] = Kokkos::bit_cast<float>(flip_if_negative(worker.least_of_lanes(key)));
      } else {
        least[r] = worker.least_of_lanes(pack_of(r));
      }
    }
  } else {
    static_assert(Rows <= size);
    constexpr auto elements = std::make_integer_sequence<int, size>();
    Pack<T> packs[Rows];
    SHOAL_UNROLL
    for (int r = 0; r < Rows; ++r) packs[r] = pack_of(r);
    SHOAL_UNROLL
    for (int joined = 1; joined < size; joined *= 2) {
      const int left = Rows > joined ? Rows / joined : 1;
      SHOAL_UNROLL
      for (int r = 0; r < left; r += 2) {
        packs[r / 2] = lesser_of_pairs(packs[r], packs[left > 1 ? r + 1 : r], elements);
      }
    }
    std::memcpy(least, packs, sizeof least);
  }
}

}  // namespace shoal::detail::inline SHOAL_ABI
