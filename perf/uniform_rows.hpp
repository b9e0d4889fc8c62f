#pragma once

#include <shoal/random.hpp>
#include <shoal/views.hpp>

/// Fills `rows` with points that are uniform in the unit cube. Each `draw` gives different points.
inline void fill_uniform(const shoal::ExecutionSpace& exec, const shoal::Matrix<float>& rows,
                         std::int64_t draw) {
  Kokkos::parallel_for(
      "uniform", Kokkos::RangePolicy(exec, 0, rows.size()), KOKKOS_LAMBDA(std::size_t n) {
        rows.data()[n] = static_cast<float>(shoal::Random(1).uniform(n, draw));
      });
}
