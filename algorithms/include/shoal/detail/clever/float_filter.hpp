#pragma once

// In many dimensions, the bounding box of a tile rules out few new representatives, although few of
// them take any of the tile's objects. A CPU therefore first estimates the keys in float, at a
// quarter of their cost in double, and computes exactly only those that may matter.

#include <shoal/detail/clever/staged_tile.hpp>

// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)
namespace shoal::detail::climb::inline SHOAL_ABI {

/// Estimates keys that are sums of squares. With u an object and w a site, both measured from the
/// middle of the tile, the key is u·u - 2 u·w + w·w.
template <class M>
class FloatFilter {
  using Floats = Pack<float>;
  static constexpr int step = pack_size<float>;

 public:
  /// Tells whether the filter is used. In few dimensions the box is tight enough, and in very many
  /// the allowance for rounding would let everything pass.
  KOKKOS_FUNCTION static bool serves(const M& metric, int dims) {
    constexpr int least_dims = 6;
    constexpr int most_dims = 4096;
    return Tuning::filters_in_float && adds_squares(metric) && dims >= least_dims &&
           dims <= most_dims;
  }
  KOKKOS_FUNCTION static std::int64_t scratch_words(const M& metric, int dims) {
    return serves(metric, dims) ? std::int64_t{dims + 1} * tile_capacity / 2 + 2 * dims : 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION FloatFilter(const StagedTile<M>& tile, double* scratch)
      : tile_(tile),
        dims_(tile.dims()),
        offsets_(reinterpret_cast<float*>(scratch)),
        middle_(scratch + (dims_ + 1) * tile_capacity / 2),
        weights_(reinterpret_cast<float*>(middle_ + dims_)) {}

  /// Lists every pack with an object whose key to `site` may be at most the one in `keys`. The tile
  /// must be staged.
  KOKKOS_FORCEINLINE_FUNCTION void select(const double* site, const double* keys, PackList& list) {
    if (extent_ < 0) prepare();
    const double norm = set_weights(site);
    // Each of about dims + 4 roundings is under 2^-24 of (|u| + |w|)², or else underflows.
    const double limit = (dims_ + 8) * 0x1p-22 * (extent_ + norm) + 1e-30 - norm;
    const bool overflows = extent_ + norm > 1e30;
    alignas(Traits::load_bytes) float margins[tile_capacity];
    list.count = 0;
    if (estimate(keys, margins) > limit && !overflows) return;
    const ObjectSet far = tile_.where([&](int i) { return load<double>(margins + i) > limit; });
    constexpr unsigned whole = (1U << pack_size<double>)-1;
    for (int i = 0; i < tile_.size; i += pack_size<double>) {
      const auto bits = far.words[i / ObjectSet::word_bits] >> (i % ObjectSet::word_bits);
      list.firsts[list.count] = i;
      list.count += int{(bits & whole) != whole} | int{overflows};
    }
  }

 private:
  /// Returns where the pack of objects at i is stored: a pack for each coordinate of u, and then
  /// one of u·u.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float* offsets(int i) const {
    return offsets_ + i * (dims_ + 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION void prepare() {
    for (int k = 0; k < dims_; ++k) middle_[k] = tile_.middle(k);
    Floats extent{};
    for (int i = 0; i < tile_.size; i += step) {
      Floats norms{};
      for (int k = 0; k < dims_; ++k) {
        const Floats u = load_less(&tile_.coordinate(i, k), middle_[k]);
        store(offsets(i) + k * step, u);
        norms += u * u;
      }
      store(offsets(i) + dims_ * step, norms);
      extent = Greater{}(norms, extent);
    }
    extent_ = join_elements<float>(extent, Greater{});
  }

  /// Sets the weights to -2 w, and returns w·w.
  KOKKOS_FORCEINLINE_FUNCTION double set_weights(const double* site) {
    Doubles squares{};
    int k = 0;
    for (; k + pack_size<double> <= dims_; k += pack_size<double>) {
      const Doubles w = load<double>(site + k) - load<double>(middle_ + k);
      for (int e = 0; e < pack_size<double>; ++e) {
        weights_[k + e] = static_cast<float>(element<double>(-2 * w, e));
      }
      squares += w * w;
    }
    double norm = join_elements<double>(squares, Plus{});
    for (; k < dims_; ++k) {
      const double w = site[k] - middle_[k];
      weights_[k] = static_cast<float>(-2 * w);
      norm += w * w;
    }
    return norm;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Floats load_less(const double* from, double origin) {
    Pack<double, step> wide;
    std::memcpy(&wide, from, sizeof wide);
    wide -= origin;
    return convert<float>(wide);
  }

  /// Writes u·u - 2 u·w - key for each object, and returns the least.
  KOKKOS_FORCEINLINE_FUNCTION float estimate(const double* keys, float* margins) const {
    constexpr int packs = 4;
    const int size = tile_.size;
    Floats least = splat(infinity<float>);
    for (int first = 0; first < size; first += packs * step) {
      const auto at = [&](int p) { return Kokkos::min(first + p * step, size - step); };
      Floats sums[packs];
      SHOAL_UNROLL
      for (int p = 0; p < packs; ++p) {
        sums[p] = load<float>(offsets(at(p)) + dims_ * step) - load<float>(keys + at(p));
      }
      for (int k = 0; k < dims_; ++k) {
        SHOAL_UNROLL
        for (int p = 0; p < packs; ++p) {
          sums[p] += load<float>(offsets(at(p)) + k * step) * weights_[k];
        }
      }
      SHOAL_UNROLL
      for (int p = 0; p < packs; ++p) {
        store(margins + at(p), sums[p]);
        least = Lesser{}(sums[p], least);
      }
    }
    return join_elements<float>(least, Lesser{});
  }

  const StagedTile<M>& tile_;
  int dims_;
  float* offsets_;
  double* middle_;
  float* weights_;
  double extent_ = -1;  ///< the greatest u·u, or -1 before prepare()
};

}  // namespace shoal::detail::climb::inline SHOAL_ABI
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
