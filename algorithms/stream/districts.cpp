#include "districts.hpp"

#include <shoal/detail/solo_team.hpp>

namespace shoal::detail {
namespace {

constexpr int district_size = 1024;

/// Runs a stable counting sort: each thread counts, and then places, a run of clusters.
void sort_by_district(const ExecutionSpace& exec, const DistrictTable& table, int districts,
                      const ClusterHeader* header, int count, int seen, int* counts) {
  run_solo(
      "shoal::stream::sort_by_district", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        constexpr int runs = Traits::solo_team;
        const auto length = static_cast<int>(divide_up(count, runs));
        const auto for_each_cluster = [&](const auto& visit) {
          team.each(runs, [&](int run) {
            for (int i = run * length; i < Kokkos::min((run + 1) * length, count); ++i) {
              visit(i, counts[table.district[i] * runs + run]);
            }
          });
        };
        team.each(districts * runs, [&](int n) { counts[n] = 0; });
        for_each_cluster([](int /*i*/, int& size) { ++size; });
        team.scan(
            districts * runs, [&](int n) { return counts[n]; },
            [&](int n, std::int64_t before) { counts[n] = static_cast<int>(before); });
        team.each(districts + 1, [&](int d) {
          table.first[d] = d < districts ? counts[std::int64_t{d} * runs] : count;
        });
        for_each_cluster([&](int i, int& next) {
          table.column[i] = next;
          table.cluster[next++] = i;
        });

        const auto searches = [&](int j) {
          return table.cluster[j] >= seen || header[table.cluster[j]].partner < 0;
        };
        team.scan(
            count, [&](int j) { return searches(j) ? 1 : 0; },
            [&](int j, std::int64_t position) {
              if (searches(j)) table.searching[position] = table.cluster[j];
            });
      });
}

}  // namespace

Districts::Districts(const ExecutionSpace& exec, int capacity, int dims)
    : exec_(exec),
      pivots_(exec, "shoal::stream::district_centres", capacity / district_size, dims),
      search_(exec, capacity / district_size, dims),
      by_cluster_(allocate<Matrix<int>>(exec, "shoal::stream::districts", 4, capacity)),
      first_(allocate<Vector<int>>(exec, "shoal::stream::district_ranges",
                                   capacity / district_size + 1)),
      counts_(allocate<Vector<int>>(exec, "shoal::stream::district_counts",
                                    first_.size() * Traits::solo_team)) {}

DistrictTable Districts::divide(const ClusterStorage& storage, int seen) {
  const Clusters clusters = storage.view();
  const int count = storage.count();
  const int districts = count / district_size;
  const DistrictTable table{row_of(by_cluster_, 0), row_of(by_cluster_, 1), row_of(by_cluster_, 2),
                            first_.data(), row_of(by_cluster_, 3)};

  // The pivots are evenly spaced back from the newest cluster. Merges leave the oldest clusters at
  // their indices, so pivots counted from the front would not shift.
  const PaddedRows pivots = pivots_.rows();
  const Points<double> spaced{clusters.centroid.row(count - 1 - (districts - 1) * district_size),
                              districts, pivots.dims, std::int64_t{district_size} * pivots.width(),
                              1};
  copy_points(exec_, spaced, pivots.data, pivots.width());
  search_.set_centres(pivots);
  search_.find(RowSet<double>{clusters.centroid.points(count)}, districts,
               {table.district, nullptr});
  sort_by_district(exec_, table, districts, clusters.header, count, seen, counts_.data());
  return table;
}

}  // namespace shoal::detail
