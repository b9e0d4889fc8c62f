#include "cutoff.hpp"

#include <shoal/random.hpp>

namespace shoal::detail {
namespace {

constexpr int exact_points = 1024;
constexpr int sampled_pairs = 1 << 17;
/// The key of a pair at distance zero, which sorts last.
constexpr std::int64_t zero_key = largest<std::int64_t>;

/// Numbers the pairs that d_c is taken from, and gives each a key that sorts as its distance does.
struct CutoffPairs {
  WeightedPoints points;
  int count = cutoff_pairs(points.count);

  [[nodiscard]] KOKKOS_FUNCTION std::int64_t key(int pair) const {
    // With the points on a ring, pairing each with the one 1, 2, ... places on gives each pair
    // once.
    const int size = points.count;
    const bool exact = size <= exact_points;
    const int i = exact ? pair % size : static_cast<int>(Random(0).bits(pair, 0) % size);
    const int step = exact ? pair / size : static_cast<int>(Random(0).bits(pair, 1) % (size - 1));
    const double squared = points.squared_distance(SingleLane{}, i, (i + 1 + step) % size);
    return squared == 0 ? zero_key : exact_key(squared);
  }
};

/// Estimates from a few pairs a limit that lies five standard deviations above the quantile.
void guess_limit(const ExecutionSpace& exec, const PeaksData& data, double quantile) {
  const CutoffPairs pairs{data.points};
  constexpr int most_probes = 2048;
  const int probes = std::min(pairs.count, most_probes);
  Kokkos::parallel_for(
      "shoal::peaks::probe_pairs", range(exec, probes), KOKKOS_LAMBDA(int probe) {
        data.keys[probe] = pairs.key(static_cast<int>(Random(0).bits(probe, 2) % pairs.count));
      });
  run_solo(
      "shoal::peaks::guess_cutoff", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        const int apart = team.sum<int>(probes, [&](int p) { return data.keys[p] != zero_key; });
        constexpr int deviations = 5;
        constexpr int extra_probes = 8;  // a margin for when few probes are expected
        const int wanted = static_cast<int>(
            quantile * apart + deviations * Kokkos::sqrt(quantile * apart) + extra_probes);
        const std::int64_t limit =
            wanted < apart ? team.find_threshold(probes, data.keys, wanted).key : zero_key - 1;
        if (!team.leads()) return;
        data.counters->pair_limit = limit;
        data.counters->listed = 0;
      });
}

}  // namespace

int cutoff_pairs(int points) {
  return points <= exact_points ? points * (points - 1) / 2 : sampled_pairs;
}

/// A single team selects the quantile, so to save time it is given only the pairs under the limit.
void find_cutoff(const ExecutionSpace& exec, const PeaksData& data, double quantile) {
  const CutoffPairs pairs{data.points};
  Counters* const counters = data.counters;
  guess_limit(exec, data, quantile);
  Kokkos::parallel_reduce(
      "shoal::peaks::pair_distances", range(exec, pairs.count),
      KOKKOS_LAMBDA(int pair, int& zero) {
        const std::int64_t key = pairs.key(pair);
        zero += key == zero_key ? 1 : 0;
        if (key <= counters->pair_limit) data.keys[counters->append()] = key;
      },
      Kokkos::View<int, MemorySpace, Kokkos::MemoryUnmanaged>(&counters->zero_pairs));
  run_solo(
      "shoal::peaks::select_cutoff", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        const int apart = pairs.count - counters->zero_pairs;
        const int wanted = Kokkos::max(1, static_cast<int>(Kokkos::round(quantile * apart)));
        std::int64_t key = exact_key(1);
        if (apart > 0) {
          const bool guessed_low = counters->listed < wanted;
          if (guessed_low) team.each(pairs.count, [&](int p) { data.keys[p] = pairs.key(p); });
          key = team.find_threshold(guessed_low ? pairs.count : counters->listed, data.keys, wanted)
                    .key;
        }
        if (team.leads()) counters->cutoff = Kokkos::sqrt(Kokkos::bit_cast<double>(key));
      });
}

}  // namespace shoal::detail
