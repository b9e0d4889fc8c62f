#pragma once

#include <span>

#include "clusters.hpp"
#include "rank_share.hpp"

namespace shoal::detail {

/// Tells an observer, if there is one, where the rows of each buffer went.
class PlacementReport {
 public:
  PlacementReport(const ExecutionSpace& exec, int max_rows) : exec_(exec), max_rows_(max_rows) {}

  void set(std::function<void(const Placements&)> observer) {
    observer_ = std::move(observer);
    ids_ = allocate<Vector<std::int64_t>>(exec_, "shoal::stream::placed_ids", max_rows_);
    absorbed_ = allocate<Vector<std::uint8_t>>(exec_, "shoal::stream::absorbed", max_rows_);
  }

  /// Calls the observer for one step. `cluster`, which has an entry for each row, and `leftovers`
  /// are on the device.
  void report(const ClusterStorage& storage, const int* cluster, std::int64_t first_row, int rows,
              std::span<const int> leftovers, const RankShare& rank_share) const {
    if (!observer_) return;
    const ClusterHeader* const header = storage.view().header;
    const int* const leftover = leftovers.data();
    const auto ids = Kokkos::subview(ids_, std::pair(0, rows));
    const auto absorbed = Kokkos::subview(absorbed_, std::pair(0, rows));
    Kokkos::parallel_for(
        "shoal::stream::report_ids", range(exec_, rows), KOKKOS_LAMBDA(std::int64_t i) {
          ids(i) = cluster[i] < 0 ? -1 : header[cluster[i]].id;
          absorbed(i) = cluster[i] < 0 ? 0 : 1;
        });
    Kokkos::parallel_for(
        "shoal::stream::report_leftovers", range(exec_, std::ssize(leftovers)),
        KOKKOS_LAMBDA(std::int64_t i) { absorbed(leftover[i]) = 0; });
    if (rank_share.shared()) {
      gather(ids_, first_row, rows, rank_share);
      gather(absorbed_, first_row, rows, rank_share);
    }
    exec_.fence("shoal::stream::report");
    const std::pair all(0, rank_share.rows);
    observer_({first_row, Kokkos::subview(ids_, all), Kokkos::subview(absorbed_, all)});
  }

 private:
  /// Replaces the values for this rank's rows by those for all rows of the step.
  template <class T>
  void gather(const Vector<T>& values, std::int64_t first_row, int rows,
              const RankShare& rank_share) const {
    const std::vector<T> own = to_vector(exec_, values, rows);
    std::vector<std::int64_t> all(rank_share.rows);
    for (int i = 0; i < rows; ++i) {
      all[static_cast<std::int64_t>(rank_share.host_numbers[i]) - first_row - 1] = own[i];
    }
    rank_share.ranks->sum(all);
    from_vector(exec_, values, std::vector<T>(all.begin(), all.end()));
  }

  ExecutionSpace exec_;
  int max_rows_;
  std::function<void(const Placements&)> observer_;
  Vector<std::int64_t> ids_;
  Vector<std::uint8_t> absorbed_;
};

}  // namespace shoal::detail
