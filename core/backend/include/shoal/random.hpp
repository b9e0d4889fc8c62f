#pragma once

#include <Random123/philox.h>

#include <Kokkos_Core.hpp>
#include <cstdint>

namespace shoal {

/// Shoal's one random generator, which is counter-based (Philox 4x32). A draw depends only on the
/// seed, the counter and the draw's number, so no result depends on which thread or rank makes it.
class Random {
 public:
  KOKKOS_FUNCTION explicit Random(std::uint64_t seed) : seed_(seed) {}

  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t bits(std::uint64_t counter,
                                                   std::uint64_t draw = 0) const {
    const auto words = block(counter, draw);
    return join(words.v[0], words.v[1]);
  }

  /// Returns a number that is uniform in the open interval (0, 1).
  [[nodiscard]] KOKKOS_FUNCTION double uniform(std::uint64_t counter,
                                               std::uint64_t draw = 0) const {
    return unit(bits(counter, draw));
  }

  /// Returns a standard normal number, by the method of Box and Muller.
  [[nodiscard]] KOKKOS_FUNCTION double normal(std::uint64_t counter, std::uint64_t draw = 0) const {
    const auto words = block(counter, draw);
    return Kokkos::sqrt(-2 * Kokkos::log(unit(join(words.v[0], words.v[1])))) *
           Kokkos::cos(2 * Kokkos::numbers::pi * unit(join(words.v[2], words.v[3])));
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION philox4x32_ctr_t block(std::uint64_t counter,
                                                       std::uint64_t draw) const {
    const philox4x32_ctr_t position = {{low(counter), high(counter), low(draw), high(draw)}};
    const philox4x32_key_t key = {{low(seed_), high(seed_)}};
    return philox4x32(position, key);
  }
  KOKKOS_FUNCTION static std::uint32_t low(std::uint64_t x) {
    return static_cast<std::uint32_t>(x);
  }
  KOKKOS_FUNCTION static std::uint32_t high(std::uint64_t x) { return low(x >> 32U); }
  KOKKOS_FUNCTION static std::uint64_t join(std::uint64_t upper, std::uint64_t lower) {
    return upper << 32U | lower;
  }
  KOKKOS_FUNCTION static double unit(std::uint64_t bits) {
    return (static_cast<double>(bits >> 12U) + 0.5) * 0x1p-52;
  }

  std::uint64_t seed_;
};

}  // namespace shoal
