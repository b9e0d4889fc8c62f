#pragma once

#include <shoal/detail/clever/fitness_data.hpp>

#include "scan_kernels.hpp"

namespace shoal::detail {

/// Rewards the windows under one fitness, for the objects as they are and for shuffles of them.
class Scanner {
 public:
  /// Holds the records of all cells for some replicates, in the layout of CellRecords.
  using Records = std::vector<std::int64_t>;

  /// Prepares the fitness, which must outlive this object and may be changed between scans.
  template <class F>
  Scanner(F& fitness, const FitnessData& data, const Windows& windows,
          const std::vector<int>& cell_of_object, int cells, ScanStatistic statistic)
      : Scanner(fitness.prepare(data), data, windows, cell_of_object, cells, statistic) {
    sum_cells_ = [&fitness, exec = data.exec, cells](const CellMembers& members,
                                                     const CellRecords& records) {
      Kokkos::parallel_for("shoal::scan::sum_cells",
                           range(exec, std::int64_t{cells} * records.replicates),
                           SumCells<F>{fitness, members, records});
    };
    reward_windows_ = [&fitness, exec = data.exec](const SweepJob& job, int sweeps) {
      for_each_item("shoal::scan::reward_windows", exec, schedule(exec, {.items = sweeps}),
                    job.records.stride + 2 * job.records.replicates,
                    RewardWindows<F>{fitness, job});
    };
  }

  /// Returns how many replicates are best scanned together.
  [[nodiscard]] int group() const { return std::clamp(512 / width(), 1, 32); }
  [[nodiscard]] int width() const { return 1 + static_cast<int>(scales_.size()); }
  [[nodiscard]] int min_size() const { return data_.min_size; }
  [[nodiscard]] const std::vector<double>& scales() const { return scales_; }
  [[nodiscard]] Sums sums_of(const std::int64_t* record) const {
    return {record, scales_.data(), of_weight()};
  }
  /// Returns the layout of records for that many replicates.
  [[nodiscard]] CellRecords layout(std::int64_t* words, int replicates) const;

  /// Returns the records of the objects as they are, summed over all ranks.
  [[nodiscard]] Records records() const;
  /// Returns the statistic of one replicate, and fills in the reward of each window.
  double scan(const Records& records, std::vector<double>& rewards) const;
  /// Returns the statistic of each replicate.
  [[nodiscard]] std::vector<double> scan(const Records& records, int replicates) const;
  /// Returns the statistics of some shuffles of this rank's objects among their cells.
  [[nodiscard]] std::vector<double> scan_shuffles(std::uint64_t seed, int first, int count) const;

 private:
  Scanner(const std::vector<double>& bounds, const FitnessData& data, const Windows& windows,
          const std::vector<int>& cell_of_object, int cells, ScanStatistic statistic);

  [[nodiscard]] int of_weight() const { return data_.weights.are_given ? width() - 2 : -1; }
  [[nodiscard]] Vector<std::int64_t> sum_cells(const CellMembers& members, int replicates) const;
  std::vector<double> scan_on_device(const Vector<std::int64_t>& words, int replicates,
                                     double* rewards) const;

  FitnessData data_;
  int cells_;
  ScanStatistic statistic_;
  std::vector<double> scales_;
  Vector<double> device_scales_;
  Vector<Sweep> sweeps_;
  Vector<ScanWindow> windows_;
  Vector<std::int16_t> swept_cells_;
  Vector<int> starts_;
  Vector<int> order_;
  std::function<void(const CellMembers&, const CellRecords&)> sum_cells_;
  std::function<void(const SweepJob&, int)> reward_windows_;
};

/// Lists objects by their groups: those of group g are at the places from starts[g] to starts[g +
/// 1].
struct ObjectsByGroup {
  ObjectsByGroup(const std::vector<int>& group_of_object, int groups);

  std::vector<int> starts;
  std::vector<int> order;
};

}  // namespace shoal::detail
