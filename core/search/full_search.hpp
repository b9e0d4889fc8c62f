#pragma once

// A *full* search screens each row against every centre. It is used wherever pruning does not pay.

#include "exact_choice.hpp"

namespace shoal::detail::inline SHOAL_ABI {

/// This job of fold_distances() screens by *products*: the value of centre c for row x is |c|^2 / 2
/// - x.c. That is cheaper, but less precise, than summing squared *differences*.
template <class T>
struct FullSearch {
  using Value = float;
  using State = Screened;
  using Columns = Panel<float>;

  ExactChoice<T> exact;
  Screen screen;
  float error;
  /// This points to the row's x.c for every column, if a gemm has computed them.
  const float* products = nullptr;
  ShiftedRows<T> shifted{exact.rows, screen.origin};

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float coordinate_of(std::int64_t member, int k) const {
    return screen.coordinate(exact.rows.points.row(exact.rows[member])[k], k);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Pack<float> origin(int column) const {
    return load<float>(screen.half_norms + column);
  }
  KOKKOS_FORCEINLINE_FUNCTION static Pack<float> add(Pack<float> sum, Pack<float> a,
                                                     Pack<float> b) {
    return sum - a * b;
  }
  KOKKOS_FORCEINLINE_FUNCTION static State start(std::int64_t /*member*/) { return {}; }
  KOKKOS_FORCEINLINE_FUNCTION static void fold(State& state, int column, Pack<float> values) {
    state.offer(column, values);
  }
  template <int Rows>
  KOKKOS_FORCEINLINE_FUNCTION void finish_rows(const Worker& worker, std::int64_t first, int size,
                                               const State (&states)[Rows]) const {
    exact.conclude(worker, first, size, states, *this);
  }

  KOKKOS_FORCEINLINE_FUNCTION static int centre_of(int column) { return column; }

  /// Returns a bound on the distance from the origin of the row, and of any centre that is nearer
  /// to the row than the one with this half norm and squared distance.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static float radius(float half_norm, double squared) {
    return Kokkos::sqrt(2 * half_norm) + 2 * Kokkos::sqrt(static_cast<float>(squared));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float scale(int index) const {
    return screen.half_norms[index];
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float limit(float value, float half_norm,
                                                        double squared) const {
    const float centre = Kokkos::sqrt(2 * half_norm);
    const float distance = Kokkos::sqrt(static_cast<float>(squared));
    const float row = centre + distance;  // at least the row's norm
    const float reach = row + distance;
    // `sums` adds bounds on the partial sums of a nearer centre and of this one. The partial sums
    // of a gemm do not include the half norm.
    const float half_square = reach * reach / 2;
    const float sums = products != nullptr
                           ? row * (reach + centre)
                           : half_square + Lesser{}(1.5F * row * centre, half_square);
    return value + 2 * error * sums + (reach < float_range ? underflow : infinity<float>);
  }

  /// Finds the nearest centre of an ambiguous row. Products resolve distances only down to about a
  /// thousandth of the row's distance from the origin. Where that leaves many near ties, the row is
  /// screened again by differences, which are a thousand times finer.
  [[nodiscard]] KOKKOS_FUNCTION CentreCandidate resolve(const Worker& worker, std::int64_t member,
                                                        State state, float limit,
                                                        CentreCandidate best) const {
    constexpr float many_classes = Tuning::crowded_classes;
    const auto crowded = worker.sum<float>(state.second <= limit ? splat(1.0F) : splat(0.0F));
    if (products == nullptr && crowded >= many_classes) {
      state = screen_by_differences(worker, member);
      limit =
          limit_of_differences(Kokkos::sqrt(worker.min<float>(state.best.value)),
                               radius(screen.half_norms[best.index], best.squared_distance), error);
    }
    const auto unless_ruled_out = [&](int j) {
      return j >= exact.count || (products != nullptr && screen.half_norms[j] - products[j] > limit)
                 ? -1
                 : j;
    };
    return exact.template settle<Columns>(worker, exact.rows[member], state, limit, exact.count,
                                          unless_ruled_out, best);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION State screen_by_differences(const Worker& worker,
                                                                        std::int64_t member) const {
    constexpr int packs = 4;
    constexpr int step = packs / Columns::run * Columns::group;
    State state;
    const int own = worker.lane() * Columns::lane_columns;
    for (int first = own; first < exact.count; first += step) {
      const auto column = [&](int p) {
        return first + p / Columns::run * Columns::group + p % Columns::run;
      };
      const float* columns[packs];
      Pack<float> sums[packs] = {};
      SHOAL_UNROLL
      for (int p = 0; p < packs; ++p) {
        columns[p] = screen.panel.column(column(p) < exact.count ? column(p) : own);
      }
      SHOAL_PIPELINE
      for (int k = 0; k < exact.centres.dims; ++k) {
        const Pack<float> x = splat(coordinate_of(member, k));
        SHOAL_UNROLL
        for (int p = 0; p < packs; ++p) {
          const Pack<float> c = load<float>(columns[p] + std::int64_t{k} * Columns::group);
          sums[p] = SquaredEuclidean::add(sums[p], x, c);
        }
      }
      SHOAL_UNROLL
      for (int p = 0; p < packs; ++p) {
        state.offer(column(p), mask_columns<float>(sums[p], column(p), exact.count));
      }
    }
    return state;
  }
};

}  // namespace shoal::detail::inline SHOAL_ABI
