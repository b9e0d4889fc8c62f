#include "cutoff.hpp"

#include <shoal/random.hpp>

namespace shoal::detail {
namespace {

constexpr int exact_points = 1024;
/// The key of a pair at distance zero, which sorts last.
constexpr std::int64_t zero_key = largest<std::int64_t>;

struct Pairs {
  WeightedPoints points;
  int count = cutoff_pairs(points.count);

  [[nodiscard]] KOKKOS_FUNCTION std::int64_t key(int pair) const {
    // Steps of 1, 2, ... round a ring reach each pair once.
    const int size = points.count;
    const bool exact = size <= exact_points;
    const int i = exact ? pair % size : static_cast<int>(Random(0).bits(pair, 0) % size);
    const int step = exact ? pair / size : static_cast<int>(Random(0).bits(pair, 1) % (size - 1));
    const double squared = points.squared_distance(SingleLane{}, i, (i + 1 + step) % size);
    return squared == 0 ? zero_key : exact_key(squared);
  }
};

/// From a few pairs, a limit that lies five standard deviations above the quantile.
void guess_limit(const ExecutionSpace& exec, const Landscape& land, double quantile) {
  const Pairs pairs{land.points};
  const int probes = std::min(pairs.count, 2048);
  Kokkos::parallel_for(
      "shoal::peaks::probe_pairs", range(exec, probes), KOKKOS_LAMBDA(int probe) {
        land.keys[probe] = pairs.key(static_cast<int>(Random(0).bits(probe, 2) % pairs.count));
      });
  run_solo(
      "shoal::peaks::guess_cutoff", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        const int apart = team.sum<int>(probes, [&](int p) { return land.keys[p] != zero_key; });
        const int wanted =
            static_cast<int>(quantile * apart + 5 * Kokkos::sqrt(quantile * apart) + 8);
        const std::int64_t limit =
            wanted < apart ? team.find_threshold(probes, land.keys, wanted).key : zero_key - 1;
        if (!team.leads()) return;
        land.counters->pair_limit = limit;
        land.counters->listed = 0;
      });
}

}  // namespace

int cutoff_pairs(int points) {
  return points <= exact_points ? points * (points - 1) / 2 : 1 << 17;
}

/// One team selects the quantile, so it is given only the pairs under the limit.
void find_cutoff(const ExecutionSpace& exec, const Landscape& land, double quantile) {
  const Pairs pairs{land.points};
  Counters* const counters = land.counters;
  guess_limit(exec, land, quantile);
  Kokkos::parallel_reduce(
      "shoal::peaks::pair_distances", range(exec, pairs.count),
      KOKKOS_LAMBDA(int pair, int& zero) {
        const std::int64_t key = pairs.key(pair);
        zero += key == zero_key ? 1 : 0;
        if (key <= counters->pair_limit) land.keys[counters->append()] = key;
      },
      Kokkos::View<int, MemorySpace, Kokkos::MemoryUnmanaged>(&counters->zero_pairs));
  run_solo(
      "shoal::peaks::select_cutoff", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        const int apart = pairs.count - counters->zero_pairs;
        const int wanted = Kokkos::max(1, static_cast<int>(Kokkos::round(quantile * apart)));
        std::int64_t key = exact_key(1);
        if (apart > 0) {
          const bool guessed_low = counters->listed < wanted;
          if (guessed_low) team.each(pairs.count, [&](int p) { land.keys[p] = pairs.key(p); });
          key = team.find_threshold(guessed_low ? pairs.count : counters->listed, land.keys, wanted)
                    .key;
        }
        if (team.leads()) counters->cutoff = Kokkos::sqrt(Kokkos::bit_cast<double>(key));
      });
}

}  // namespace shoal::detail
