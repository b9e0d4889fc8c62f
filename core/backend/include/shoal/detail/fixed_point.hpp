#pragma once

#include <bit>
#include <shoal/detail/pack.hpp>

namespace shoal::detail::inline SHOAL_ABI {

// Fixed-point numbers make a sum independent of its order. Terms with a known bound are rounded to
// 64-bit integers, whose sum is the same on any number of threads or ranks.

KOKKOS_FORCEINLINE_FUNCTION double power_of_two(int exponent) {
  return Kokkos::bit_cast<double>(std::int64_t{exponent + 1023} << 52);
}

/// Returns an e for which 2^e exceeds the square root of `square`. It is within one of the least
/// such e.
KOKKOS_FORCEINLINE_FUNCTION int exponent_above_root(double square) {
  return (static_cast<int>(Kokkos::bit_cast<std::int64_t>(square) >> 52) - 1023 + 2) >> 1;
}

/// Converts terms in [-1, 1] to fixed point, and their sums back to double.
class FixedPoint {
 public:
  /// Uses as many fractional bits, up to 50, as a sum of that many terms leaves room for.
  explicit FixedPoint(std::uint64_t terms)
      : one_(power_of_two(std::min(50, 62 - static_cast<int>(std::bit_width(terms))))),
        step_(1 / one_) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Pack<std::int64_t> encode(Pack<double> term) const {
    return round_to_integer(term * one_);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Pack<double> decode(Pack<std::int64_t> sum) const {
    return convert<double>(sum) * step_;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t encode_one(double term) const {
    return round_to_integer<std::int64_t>(term * one_);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double decode_one(std::int64_t sum) const {
    return static_cast<double>(sum) * step_;
  }

 private:
  double one_;
  double step_;
};

}  // namespace shoal::detail::inline SHOAL_ABI
