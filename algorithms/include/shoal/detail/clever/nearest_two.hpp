#pragma once

// Each object keeps its two nearest representatives, so that removing the nearest seldom needs a
// new search. This is the search for when one is needed.

#include <shoal/detail/clever/solution.hpp>

// Offsets within a tile or a block fit an int, which is quicker on a GPU.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)
namespace shoal::detail::climb::inline SHOAL_ABI {

/// Finds one object's two nearest representatives by brute force, with ties to the lowest row.
class NearestTwo {
  static constexpr double none = nobody_mark;

 public:
  /// Searches the representatives that `edit` does not remove. coordinate(k) reads the object.
  template <class M, class Coordinate>
  KOKKOS_FORCEINLINE_FUNCTION NearestTwo(const M& metric, const Solution& solution,
                                         const Edit& edit, const Coordinate& coordinate) {
    constexpr int packs = Tuning::representative_packs;
    constexpr int step = pack_size<double>;
    with_terms(metric, [&](const auto& m) {
      for (int first = 0; first < solution.size; first += packs * step) {
        const double* const panel = solution.column(first);
        Doubles sums[packs] = {};
        SHOAL_KEEP_LOOP
        for (int k = 0; k < solution.dims; ++k) {
          const Doubles own = splat<double>(coordinate(k));
          SHOAL_UNROLL
          for (int p = 0; p < packs; ++p) {
            sums[p] =
                add_packs<double>(m, sums[p], own, load<double>(panel + k * block + p * step));
          }
        }
        SHOAL_UNROLL
        for (int p = 0; p < packs; ++p) {
          if (is_surely_not_below(sums[p], keys_[1])) continue;
          const Doubles marks = load<double>(panel + solution.dims * block + p * step);
          const Doubles far = splat(infinity<double>);
          Doubles keys = marks < none ? sums[p] : far;
          SHOAL_KEEP_LOOP
          for (int r = 0; r < edit.removals; ++r)
            keys = marks == double(edit.removed[r]) ? far : keys;
          offer(keys, marks);
        }
      }
    });
  }

  /// Gives the nearest at the first call, and the second nearest at the next.
  template <class Mark>
  KOKKOS_FORCEINLINE_FUNCTION void take(double& key, Mark& mark) {
    key = join_elements<double>(keys_[0], Lesser{});
    const double lowest =
        join_elements<double>(keys_[0] == key ? marks_[0] : splat(double{none}), Lesser{});
    mark = static_cast<Mark>(lowest);
    keys_[0] = marks_[0] == lowest ? keys_[1] : keys_[0];
    marks_[0] = marks_[0] == lowest ? marks_[1] : marks_[0];
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void offer(Doubles keys, Doubles marks) {
    marks_[1] = keys < keys_[0] ? marks_[0] : (keys < keys_[1] ? marks : marks_[1]);
    keys_[1] = keys < keys_[0] ? keys_[0] : Lesser{}(keys, keys_[1]);
    marks_[0] = keys < keys_[0] ? marks : marks_[0];
    keys_[0] = Lesser{}(keys, keys_[0]);
  }

  Doubles keys_[2] = {splat(infinity<double>), splat(infinity<double>)};
  Doubles marks_[2] = {splat(double{none}), splat(double{none})};
};

}  // namespace shoal::detail::climb::inline SHOAL_ABI
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
