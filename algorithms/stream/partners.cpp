#include "partners.hpp"

#include <shoal/detail/tiles.hpp>

namespace shoal::detail {
namespace {

KOKKOS_FORCEINLINE_FUNCTION void measure_partner(const Worker& worker, const Clusters& clusters,
                                                 const PartnerTable& table, int i, int partner) {
  if (partner < 0) return;
  const double squared =
      squared_distance(worker, clusters.centroid.point(i), 0, clusters.centroid.row(partner));
  if (worker.leads()) table.squared_distance[i] = squared;
}

/// A cost and a cluster in one word, which orders by cost to 9 digits, and then by cluster.
struct Offer {
  static constexpr int index_bits = 22;
  static constexpr std::uint64_t index_mask = (std::uint64_t{1} << index_bits) - 1;

  /// The cheapest offer is the greatest, and zero is none.
  KOKKOS_FUNCTION static std::uint64_t pack(double cost, int cluster) {
    constexpr std::uint64_t sign = std::uint64_t{1} << 63;
    const auto bits = Kokkos::bit_cast<std::uint64_t>(cost);
    return ~((((bits & sign) != 0 ? ~bits : bits | sign) & ~index_mask) | cluster);
  }
  KOKKOS_FUNCTION static int cluster(std::uint64_t offer) {
    return offer == 0 ? -1 : static_cast<int>(~offer & index_mask);
  }
};

/// Its rows are the stale clusters, and then those from `seen` on.
struct PartnerJob : SquaredDifferences<double> {
  struct State {
    Least<double> best;
    int cluster = 0;
    double weight = 0;
    double margin = 0;
  };

  Clusters clusters;
  PartnerTable table;
  int stale;
  int seen;
  int slices;
  /// By row: the best offer of the slices that have finished, and their number. Zero between jobs.
  std::uint64_t* offers;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int cluster(std::int64_t row) const {
    return row < stale ? table.stale[row] : seen + static_cast<int>(row - stale);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double coordinate(std::int64_t row, int k) const {
    return clusters.centroid.row(cluster(row))[k];
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION State start(std::int64_t row) const {
    const int i = cluster(row);
    return {{}, i, table.weight[i], table.margin[i]};
  }
  KOKKOS_FORCEINLINE_FUNCTION void fold(State& state, int column, Pack<double> squared) const {
    const Pack<double> weight = load<double>(table.weight + column);
    const Pack<double> cost = merge_cost(squared, state.weight, weight, state.margin,
                                         load<double>(table.margin + column));
    state.best.offer(column, where_ranked_above(cost, weight, count_from<double>(column),
                                                state.weight, state.cluster));
  }
  KOKKOS_FORCEINLINE_FUNCTION void finish(const Worker& worker, std::int64_t row,
                                          const State& state) const {
    auto [cost, partner] = state.best.result(worker);
    if (slices > 1) {
      // The last slice to finish speaks for them all.
      constexpr int not_last = largest<int>;
      int best = not_last;
      if (worker.leads()) {
        std::uint64_t* const own = offers + 2 * row;
        if (partner >= 0) Kokkos::atomic_max(own, Offer::pack(cost, partner));
        Kokkos::memory_fence();
        if (static_cast<int>(Kokkos::atomic_fetch_inc(own + 1)) == slices - 1) {
          Kokkos::memory_fence();
          best = Offer::cluster(Kokkos::atomic_exchange(own, std::uint64_t{0}));
          own[1] = 0;
        }
      }
      partner = worker.least_of_lanes(best);
      if (partner == not_last) return;
    }
    measure_partner(worker, clusters, table, state.cluster, partner);
    if (worker.leads()) clusters.header[state.cluster].partner = partner;
  }
};

}  // namespace

Partners::Partners(const ExecutionSpace& exec, int capacity, int dims, double merging_factor)
    : exec_(exec),
      merging_factor_(merging_factor),
      panel_(exec, "shoal::stream::partner_panel", capacity, dims),
      weight_(
          zeros<Vector<double>>(exec, "shoal::stream::weight", Panel<double>::padded(capacity))),
      margin_(zeros<Vector<double>>(exec, "shoal::stream::margin", weight_.size())),
      squared_distance_(zeros<Vector<double>>(exec, "shoal::stream::partner_distance", capacity)),
      stale_(zeros<Vector<int>>(exec, "shoal::stream::stale", capacity)),
      offers_(zeros<Vector<std::uint64_t>>(exec, "shoal::stream::offers", Traits::few_rows)) {}

PartnerTable Partners::table() const {
  return {weight_.data(), margin_.data(), squared_distance_.data(), stale_.data()};
}

void Partners::update(const ClusterStorage& storage) const {
  const Clusters clusters = storage.view();
  const PartnerTable own = table();
  const Panel<double> panel = panel_.panel();
  const double factor = merging_factor_ / storage.dims();
  for_each_worker(
      "shoal::stream::measure_clusters", exec_, storage.count(),
      KOKKOS_LAMBDA(const Worker& worker, int i) {
        const ClusterHeader& header = clusters.header[i];
        const double* const centroid = clusters.centroid.row(i);
        panel.set(worker, i, [&](int k) { return centroid[k]; });
        measure_partner(worker, clusters, own, i, header.partner);

        Pack<double> roots{};
        for_packs<4>(
            worker, panel.dims, [&](int k) { return clusters.moments(i, k).m2; },
            [&](int, Pack<double> m2) {
              roots += generate_pack<double>(
                  [&](int e) { return Kokkos::sqrt(element<double>(m2, e)); });
            });
        const double deviations =
            worker.sum<double>(roots) / Kokkos::sqrt(Kokkos::max(header.weight(), 1.0));
        if (worker.leads()) {
          own.weight[i] = header.weight();
          own.margin[i] = factor * deviations;
        }
      });
  const int rows = stale_count_ + storage.count() - seen_;
  const int slices = slices_for<double>(rows, storage.count());
  fold_distances("shoal::stream::find_partners", exec_, rows, panel, storage.count(),
                 PartnerJob{{}, clusters, own, stale_count_, seen_, slices, offers_.data()},
                 slices);
}

void Partners::merged(int count, int stale) {
  seen_ = count;
  stale_count_ = stale;
}

void Partners::load(const MergeState& state) {
  std::vector<int> stale;
  for (int i = 0; i < state.seen; ++i) {
    if (state.partners[i] < 0) stale.push_back(i);
  }
  from_vector(exec_, stale_, stale);
  merged(state.seen, static_cast<int>(stale.size()));
}

}  // namespace shoal::detail
