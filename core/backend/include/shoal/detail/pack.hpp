#pragma once

// A *pack* is what one lane computes on: a SIMD register on a CPU, and a plain number on a GPU. The
// arithmetic, comparison and ?: operators work on both. Kokkos's own simd type is not used because
// it takes its width from how Kokkos was configured, and is one element wide in most packages.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>
#include <shoal/detail/traits.hpp>
#include <type_traits>

#if SHOAL_PACK_BYTES == 64
#include <immintrin.h>
#endif

namespace shoal::detail::inline SHOAL_ABI {

template <class T>
inline constexpr int pack_size = Traits::gpu ? 1 : Traits::pack_bytes / int{sizeof(T)};

template <class T, int Size>
struct PackOf {
  using type [[gnu::vector_size(Size * sizeof(T))]] = T;
};
template <class T>
struct PackOf<T, 1> {
  using type = T;
};

template <class T, int Size = pack_size<T>>
using Pack = typename PackOf<T, Size>::type;

/// This integer is as wide as T, so its packs match those of T element for element.
template <class T>
using IndexOf = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

template <class T>
inline constexpr T infinity = Kokkos::Experimental::infinity_v<T>;
template <class T>
inline constexpr T largest = Kokkos::Experimental::finite_max_v<T>;

KOKKOS_INLINE_FUNCTION constexpr std::int64_t divide_up(std::int64_t n, std::int64_t by) {
  return (n + by - 1) / by;
}
KOKKOS_INLINE_FUNCTION constexpr int round_up(int n, int to) { return (n + to - 1) / to * to; }

/// Returns a pack with `value` in every element.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Pack<T> splat(T value) {
  return value - Pack<T>{};
}

/// Returns first, first + 1, ... in a pack of integers that matches Pack<T>.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Pack<IndexOf<T>> count_from(int first) {
  Pack<IndexOf<T>> steps{};
  if constexpr (pack_size<T> != 1) {
    SHOAL_UNROLL
    for (int e = 0; e < pack_size<T>; ++e) steps[e] = e;
  }
  return steps + IndexOf<T>{first};
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T element(const Pack<T>& pack, [[maybe_unused]] int e) {
  if constexpr (pack_size<T> == 1) {
    return pack;
  } else {
    return pack[e];
  }
}

/// Returns the pack of value(0), value(1), and so on.
template <class T, class Value>
KOKKOS_FORCEINLINE_FUNCTION Pack<T> generate_pack(const Value& value) {
  if constexpr (pack_size<T> == 1) {
    return value(0);
  } else {
    Pack<T> pack{};
    SHOAL_UNROLL
    for (int e = 0; e < pack_size<T>; ++e) pack[e] = value(e);
    return pack;
  }
}

template <class To, int Size = pack_size<To>, class From>
KOKKOS_FORCEINLINE_FUNCTION Pack<To, Size> convert(const From& pack) {
#if SHOAL_PACK_BYTES == 0
  return static_cast<To>(pack);
#else
#if SHOAL_PACK_BYTES == 64
  // GCC 12 would otherwise convert each half of the pack separately.
  if constexpr (std::is_same_v<To, double> && std::is_same_v<From, Pack<float, 8>>) {
    return _mm512_maskz_cvtps_pd(0xFF, pack);
  }
#endif
  return __builtin_convertvector(pack, Pack<To, Size>);
#endif
}

/// Loads a pack of T from unaligned numbers of any type.
template <class T, class Stored>
KOKKOS_FORCEINLINE_FUNCTION Pack<T> load(const Stored* from) {
  if constexpr (pack_size<T> == 1) {
    return static_cast<T>(*from);
  } else {
    Pack<Stored, pack_size<T>> pack;
    std::memcpy(&pack, from, sizeof pack);
    return convert<T>(pack);
  }
}

/// Tells whether a whole pack fits between positions `k` and `end`, where k is below end.
template <class T>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool has_whole_pack(int k, int end) {
  return pack_size<T> == 1 || k + pack_size<T> <= end;
}

/// Loads `count` numbers into the front of a pack, and makes the rest zero. `readable` says how
/// many numbers may safely be read at `from`, and is at least `count`.
template <class T, class Stored>
KOKKOS_FORCEINLINE_FUNCTION Pack<T> load_first(const Stored* from, int count,
                                               [[maybe_unused]] std::int64_t readable) {
#if SHOAL_PACK_BYTES == 64
  const auto mask = static_cast<__mmask16>((1U << count) - 1);
  if constexpr (std::is_same_v<T, float>) {
    return _mm512_maskz_loadu_ps(mask, from);
  } else if constexpr (std::is_same_v<Stored, float>) {
    return convert<double>(
        Pack<float, 8>(_mm256_maskz_loadu_ps(static_cast<__mmask8>(mask), from)));
  } else {
    return _mm512_maskz_loadu_pd(static_cast<__mmask8>(mask), from);
  }
#else
  // A whole load is far faster than a partial one.
  if (readable >= pack_size<T>) return count_from<T>(0) < count ? load<T>(from) : Pack<T>{};
  return generate_pack<T>([&](int e) { return e < count ? from[e] : Stored{0}; });
#endif
}

template <class T, int Size = pack_size<T>>
KOKKOS_FORCEINLINE_FUNCTION void store(T* to, const Pack<T, Size>& pack) {
  if constexpr (Size == 1) {
    *to = pack;
  } else {
    std::memcpy(to, &pack, sizeof pack);
  }
}

/// Lesser, Greater and Plus take numbers or packs. Where `a` is NaN, the first two return `b`.
struct Lesser {
  template <class P>
  KOKKOS_FORCEINLINE_FUNCTION P operator()(P a, P b) const {
    if constexpr (Traits::gpu && std::is_same_v<P, float>)
      return Kokkos::fmin(a, b);
    else
      return a < b ? a : b;
  }
};
struct Greater {
  template <class P>
  KOKKOS_FORCEINLINE_FUNCTION P operator()(P a, P b) const {
    if constexpr (Traits::gpu && std::is_same_v<P, float>)
      return Kokkos::fmax(a, b);
    else
      return a > b ? a : b;
  }
};
struct Plus {
  template <class P>
  KOKKOS_FORCEINLINE_FUNCTION P operator()(P a, P b) const {
    return a + b;
  }
};

/// Reduces a pack to one number by joining its halves repeatedly, so the order is always the same.
template <class T, int Size = pack_size<T>, class Join>
KOKKOS_FORCEINLINE_FUNCTION T join_elements(const Pack<T, Size>& pack, Join join) {
  if constexpr (Size == 1) {
    return pack;
  } else {
    Pack<T, Size / 2> halves[2];
    std::memcpy(halves, &pack, sizeof halves);
    return join_elements<T, Size / 2>(join(halves[0], halves[1]), join);
  }
}

/// Returns sum + x^2, by a fused multiply-add wherever the processor has one. Left to itself, GCC
/// would fuse some loops and not others, and their results would differ.
KOKKOS_FORCEINLINE_FUNCTION Pack<double> add_square(Pack<double> sum, Pack<double> x) {
#if defined(__FP_FAST_FMA) || SHOAL_PACK_BYTES == 0
  return generate_pack<double>([&](int e) {
    return Kokkos::fma(element<double>(x, e), element<double>(x, e), element<double>(sum, e));
  });
#else
  return sum + x * x;
#endif
}

/// Tells whether no element of `a` is below its partner in `b`, where that is quick to find out. A
/// CPU always says no, since the test would cost it as much as the work that it can save.
KOKKOS_FORCEINLINE_FUNCTION bool is_surely_not_below(Pack<double> a, Pack<double> b) {
  return pack_size<double> == 1 && !(element<double>(a, 0) < element<double>(b, 0));
}

/// Adding this to a double of magnitude below 2^51 leaves the nearest integer in the sum's low
/// bits.
inline constexpr double rounding_shift = 0x1.8p52;

template <class Integers = Pack<std::int64_t>, class Doubles>
KOKKOS_FORCEINLINE_FUNCTION Integers round_to_integer(Doubles x) {
  constexpr std::int64_t shift_bits = 0x4338'0000'0000'0000;
  return Kokkos::bit_cast<Integers>(x + rounding_shift) - shift_bits;
}

/// Returns exp(-z) for z >= 0, accurate to 1e-14. From z = 700 on, it returns zero.
KOKKOS_FORCEINLINE_FUNCTION Pack<double> exp_of_minus(Pack<double> z) {
  constexpr double limit = 700;
  // exp(-z) = 2^n exp(r) with |r| <= ln(2) / 2, where Taylor's series needs twelve terms.
  const Pack<double> power = Lesser{}(z, splat(limit)) * -Kokkos::numbers::log2e;
  const Pack<std::int64_t> n = round_to_integer(power);
  const Pack<double> r =
      (power - ((power + rounding_shift) - rounding_shift)) * Kokkos::numbers::ln2;
  Pack<double> series{};
  double coefficient = 1 / 39916800.0;  // 1 / 11!
  SHOAL_UNROLL
  for (int term = 11; term >= 0; --term) {
    series = series * r + coefficient;
    coefficient *= term;
  }
  return z < limit ? series * Kokkos::bit_cast<Pack<double>>((n + 1023) << 52) : Pack<double>{};
}

}  // namespace shoal::detail::inline SHOAL_ABI
