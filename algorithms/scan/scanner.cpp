#include "scanner.hpp"

#include <numeric>

namespace shoal::detail {

ObjectsByGroup::ObjectsByGroup(const std::vector<int>& group_of_object, int groups)
    : starts(groups + 1), order(group_of_object.size()) {
  for (const int group : group_of_object) ++starts[group + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<int> next = starts;
  for (int i = 0; i < std::ssize(order); ++i) order[next[group_of_object[i]]++] = i;
}

Scanner::Scanner(const std::vector<double>& bounds, const FitnessData& data, const Windows& windows,
                 const std::vector<int>& cell_of_object, int cells, ScanStatistic statistic)
    : data_(data),
      cells_(cells),
      statistic_(statistic),
      scales_(climb::scales_for(climb::weighted_bounds(bounds, data.weights), data.resolution)),
      device_scales_(upload(data.exec, "shoal::scan::scales", scales_)),
      sweeps_(upload(data.exec, "shoal::scan::sweeps", windows.sweeps)),
      windows_(upload(data.exec, "shoal::scan::windows", windows.windows)),
      swept_cells_(upload(data.exec, "shoal::scan::swept_cells", windows.cells)) {
  const ObjectsByGroup by_cell(cell_of_object, cells);
  starts_ = upload(data.exec, "shoal::scan::starts", by_cell.starts);
  order_ = upload(data.exec, "shoal::scan::order", by_cell.order);
}

CellRecords Scanner::layout(std::int64_t* words, int replicates) const {
  return {words,
          replicates,
          width(),
          round_up(replicates * width(), pack_size<double>),
          device_scales_.data(),
          of_weight()};
}

Vector<std::int64_t> Scanner::sum_cells(const CellMembers& members, int replicates) const {
  auto words = zeros<Vector<std::int64_t>>(
      data_.exec, "shoal::scan::records", std::size_t(cells_) * layout(nullptr, replicates).stride);
  sum_cells_(members, layout(words.data(), replicates));
  return words;
}

Scanner::Records Scanner::records() const {
  Records words =
      to_vector(data_.exec,
                sum_cells({starts_.data(), order_.data(), {Random(0), 0, 0}, 0, data_.weights}, 1));
  data_.ranks.sum(words);
  return words;
}

std::vector<double> Scanner::scan_on_device(const Vector<std::int64_t>& words, int replicates,
                                            double* rewards) const {
  const int sweeps = sweeps_.extent_int(0);
  const auto of_sweep =
      allocate<Matrix<double>>(data_.exec, "shoal::scan::statistics", sweeps, replicates);
  reward_windows_(
      {sweeps_.data(), windows_.data(), swept_cells_.data(), layout(words.data(), replicates),
       data_.min_size, statistic_, of_sweep.data(), rewards},
      sweeps);
  const std::vector<double> parts = to_vector(data_.exec, of_sweep);
  std::vector<double> statistics(replicates, -infinity<double>);
  for (std::size_t i = 0; i < parts.size(); ++i)
    statistics[i % replicates] = std::max(statistics[i % replicates], parts[i]);
  for (int r = 0; r < replicates && statistic_ == ScanStatistic::average; ++r) {
    if (std::isinf(statistics[r])) continue;
    double total = 0;
    for (std::size_t i = r; i < parts.size(); i += replicates)
      total += std::exp(parts[i] - statistics[r]);
    statistics[r] += std::log(total);
  }
  return statistics;
}

double Scanner::scan(const Records& records, std::vector<double>& rewards) const {
  const auto of_window =
      allocate<Vector<double>>(data_.exec, "shoal::scan::rewards", windows_.size());
  const double statistic =
      scan_on_device(upload(data_.exec, "shoal::scan::records", records), 1, of_window.data())
          .front();
  rewards = to_vector(data_.exec, of_window);
  return statistic;
}

std::vector<double> Scanner::scan(const Records& records, int replicates) const {
  return scan_on_device(upload(data_.exec, "shoal::scan::records", records), replicates, nullptr);
}

std::vector<double> Scanner::scan_shuffles(std::uint64_t seed, int first, int count) const {
  const auto objects = static_cast<int>(data_.objects);
  const Shuffle shuffle{Random(seed), objects, static_cast<int>(std::ceil(std::sqrt(objects)))};
  return scan_on_device(sum_cells({starts_.data(), nullptr, shuffle, first, data_.weights}, count),
                        count, nullptr);
}

}  // namespace shoal::detail
