#pragma once

// This is the screen for high dimension. An external BLAS computes the products x.c, a block of
// rows at a time, and they go through the same fold as those of the register tiles.

#include <algorithm>
#include <shoal/detail/blas.hpp>

#include "full_search.hpp"

namespace shoal::detail::inline SHOAL_ABI {

/// Runs a full search by gemm. `space` holds a block's rows and products. It grows on the first
/// calls, up to a fixed bound.
template <class T>
void screen_by_gemm(const ExecutionSpace& exec, const FullSearch<T>& job, Vector<float>& space) {
  using Columns = Panel<float>;
  constexpr int block_floats = Tuning::gemm_block_floats;
  const int dims = job.exact.centres.dims;
  const int columns = Columns::padded(job.exact.count);
  const int block = std::min(std::max(block_floats / (dims + columns), 64), job.exact.rows.size);
  const std::size_t needed = std::size_t(block) * (dims + columns);
  if (space.size() < needed) space = allocate<Vector<float>>(exec, "shoal::gemm_space", needed);
  float* const products = space.data();
  float* const staged = products + std::size_t(block) * columns;

  for (int first = 0; first < job.exact.rows.size; first += block) {
    const int rows = std::min(block, job.exact.rows.size - first);
    for_each_worker(
        "shoal::nearest::stage", exec, rows, KOKKOS_LAMBDA(const Worker& worker, int i) {
          float* const row = staged + std::int64_t{i} * dims;
          worker.each(dims, [&](int k) { row[k] = job.coordinate_of(first + i, k); });
        });
    multiply_columns(exec, BlasMatrix(job.screen.panel.data, dims, columns),
                     BlasMatrix(staged, dims, rows), BlasMatrix(products, columns, rows));
    for_each_worker(
        "shoal::nearest::fold", exec, rows, KOKKOS_LAMBDA(const Worker& worker, int i) {
          FullSearch<T> own_job = job;
          own_job.products = products + std::int64_t{i} * columns;
          Screened state[1];
          for (int own = worker.lane() * Columns::lane_columns; own < columns;
               own += Columns::group) {
            for (int j = own; j < own + Columns::run; ++j) {
              const Pack<float> values = job.origin(j) - load<float>(own_job.products + j);
              state[0].offer(j, mask_columns<float>(values, j, job.exact.count));
            }
          }
          own_job.finish_rows(worker, first + i, 1, state);
        });
  }
}

}  // namespace shoal::detail::inline SHOAL_ABI
