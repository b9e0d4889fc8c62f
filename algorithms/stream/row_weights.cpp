#include "row_weights.hpp"

#include <shoal/detail/fixed_point.hpp>

namespace shoal::detail {

RowWeights measure_weights(const ExecutionSpace& exec, const double* weights, int count,
                           const RankShare& rank_share) {
  const RowWeights given{weights, true};
  double heaviest = 0;
  std::int64_t usable = 0;
  Kokkos::parallel_reduce(
      "shoal::stream::heaviest_row", range(exec, count),
      KOKKOS_LAMBDA(std::int64_t i, double& most, std::int64_t& rows) {
        if (!given.is_usable(static_cast<int>(i))) return;
        most = Kokkos::max(most, given[static_cast<int>(i)]);
        ++rows;
      },
      Kokkos::Max<double>(heaviest), usable);
  if (rank_share.shared()) heaviest = rank_share.ranks->max_of(heaviest);
  usable = rank_share.sum_of(usable);
  if (usable == 0) return given;

  const double unit = power_of_two(exponent_above_root(heaviest * heaviest));
  const FixedPoint fixed(rank_share.rows);
  std::int64_t sum = 0;
  Kokkos::parallel_reduce(
      "shoal::stream::weight_of_rows", range(exec, count),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & own) {
        const auto row = static_cast<int>(i);
        if (given.is_usable(row)) own += fixed.encode_one(given[row] / unit);
      },
      sum);
  const double total = fixed.decode_one(rank_share.sum_of(sum)) * unit;
  return {weights, true, unit, total / static_cast<double>(usable)};
}

}  // namespace shoal::detail
