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

/// Packs a cost and a column into one word, so that an atomic maximum can pick the best partner.
/// Words are ordered by cost to 9 digits, and then by column.
struct PartnerChoice {
  static constexpr int index_bits = 22;
  static constexpr std::uint64_t index_mask = (std::uint64_t{1} << index_bits) - 1;

  /// The lowest cost gives the greatest word. Zero means that there is no partner.
  KOKKOS_FUNCTION static std::uint64_t pack(double cost, int column) {
    constexpr std::uint64_t sign = std::uint64_t{1} << 63;
    const auto bits = Kokkos::bit_cast<std::uint64_t>(cost);
    return ~((((bits & sign) != 0 ? ~bits : bits | sign) & ~index_mask) | column);
  }
  KOKKOS_FUNCTION static int column(std::uint64_t choice) {
    return choice == 0 ? -1 : static_cast<int>(~choice & index_mask);
  }
};

/// The job for fold_distances() that finds partners. Its rows are the stale clusters, followed by
/// those from `seen` on. With districts, it has the same rows in order of district.
struct PartnerJob : SquaredDifferences<double> {
  struct State {
    Least<double> best;
    int column = 0;
    double weight = 0;
    double margin = 0;
    ColumnRange district;
  };

  Clusters clusters;
  PartnerTable table;
  DistrictTable districts;
  const double* weights;  ///< by column
  const double* margins;
  int count;
  int stale;
  int seen;
  int slices;
  /// Each row has two words here: the best choice of the slices of columns that have finished, and
  /// their number. All are zero between jobs.
  std::uint64_t* choices;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int cluster(std::int64_t row) const {
    if (districts.is_divided()) return districts.searching[row];
    return row < stale ? table.stale[row] : seen + static_cast<int>(row - stale);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION ColumnRange columns(std::int64_t row) const {
    if (!districts.is_divided()) return {0, count};
    const int district = districts.district[cluster(row)];
    return {districts.first[district], districts.first[district + 1]};
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double coordinate(std::int64_t row, int k) const {
    return clusters.centroid.row(cluster(row))[k];
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION State start(std::int64_t row) const {
    const int i = cluster(row);
    return {{}, districts.column_of(i), table.weight[i], table.margin[i], columns(row)};
  }
  KOKKOS_FORCEINLINE_FUNCTION void fold(State& state, int column, Pack<double> squared) const {
    const Pack<double> weight = load<double>(weights + column);
    Pack<double> cost =
        merge_cost(squared, state.weight, weight, state.margin, load<double>(margins + column));
    if (column < state.district.first || column + pack_size < double >> state.district.end) {
      cost = count_from<double>(column) < state.district.first
                 ? splat(infinity<double>)
                 : mask_columns<double>(cost, column, state.district.end);
    }
    state.best.offer(column, where_ranked_above(cost, weight, count_from<double>(column),
                                                state.weight, state.column));
  }
  KOKKOS_FORCEINLINE_FUNCTION void finish(const Worker& worker, std::int64_t row,
                                          const State& state) const {
    auto [cost, partner] = state.best.result(worker);
    if (slices > 1) {
      // The last slice to finish writes the result for them all.
      constexpr int not_last = largest<int>;
      int best = not_last;
      if (worker.leads()) {
        std::uint64_t* const own = choices + 2 * row;
        if (partner >= 0) Kokkos::atomic_max(own, PartnerChoice::pack(cost, partner));
        Kokkos::memory_fence();
        if (static_cast<int>(Kokkos::atomic_fetch_inc(own + 1)) == slices - 1) {
          Kokkos::memory_fence();
          best = PartnerChoice::column(Kokkos::atomic_exchange(own, std::uint64_t{0}));
          own[1] = 0;
        }
      }
      partner = worker.least_of_lanes(best);
      if (partner == not_last) return;
    }
    const int i = cluster(row);
    partner = districts.cluster_at(partner);
    measure_partner(worker, clusters, table, i, partner);
    if (worker.leads()) clusters.header[i].partner = partner;
  }
};

}  // namespace

Partners::Partners(const ExecutionSpace& exec, int capacity, int dims, double merging_factor)
    : exec_(exec),
      merging_factor_(merging_factor),
      panel_(exec, "shoal::stream::partner_panel", capacity, dims),
      weight_(allocate<Vector<double>>(exec, "shoal::stream::weight", capacity)),
      margin_(allocate<Vector<double>>(exec, "shoal::stream::margin", capacity)),
      by_column_(zeros<Matrix<double>>(exec, "shoal::stream::by_column", 2,
                                       Panel<double>::padded(capacity))),
      squared_distance_(zeros<Vector<double>>(exec, "shoal::stream::partner_distance", capacity)),
      stale_(zeros<Vector<int>>(exec, "shoal::stream::stale", capacity)),
      choices_(zeros<Vector<std::uint64_t>>(exec, "shoal::stream::offers", Traits::few_rows)) {
  if (capacity >= Districts::least_divided)
    districts_ = std::make_unique<Districts>(exec, capacity, dims);
}

PartnerTable Partners::table() const {
  return {weight_.data(), margin_.data(), squared_distance_.data(), stale_.data()};
}

void Partners::update(const ClusterStorage& storage) const {
  const Clusters clusters = storage.view();
  const PartnerTable own = table();
  const Panel<double> panel = panel_.panel();
  const DistrictTable districts = storage.count() < Districts::least_divided
                                      ? DistrictTable{}
                                      : districts_->divide(storage, seen_);
  double* const weights = row_of(by_column_, 0);
  double* const margins = row_of(by_column_, 1);
  const double factor = merging_factor_ / storage.dims();
  for_each_worker(
      "shoal::stream::measure_clusters", exec_, storage.count(),
      KOKKOS_LAMBDA(const Worker& worker, int i) {
        const ClusterHeader& header = clusters.header[i];
        const double* const centroid = clusters.centroid.row(i);
        const int column = districts.column_of(i);
        panel.set(worker, column, [&](int k) { return centroid[k]; });
        measure_partner(worker, clusters, own, i, header.partner);

        Pack<double> roots{};
        for_packs<4>(
            worker, panel.dims, [&](int k) { return clusters.moments(i, k).m2; },
            [&](int, Pack<double> m2) {
              roots += generate_pack<double>(
                  [&](int e) { return Kokkos::sqrt(element<double>(m2, e)); });
            });
        const double deviations =
            worker.sum<double>(roots) / Kokkos::sqrt(header.weight() > 0 ? header.weight() : 1);
        if (worker.leads()) {
          own.weight[i] = weights[column] = header.weight();
          own.margin[i] = margins[column] = factor * deviations;
        }
      });
  const int rows = stale_count_ + storage.count() - seen_;
  const int slices = districts.is_divided() ? 1 : slices_for<double>(rows, storage.count());
  fold_distances("shoal::stream::find_partners", exec_, rows, panel, storage.count(),
                 PartnerJob{{},
                            clusters,
                            own,
                            districts,
                            weights,
                            margins,
                            storage.count(),
                            stale_count_,
                            seen_,
                            slices,
                            choices_.data()},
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
