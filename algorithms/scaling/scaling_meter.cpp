#include "scaling_meter.hpp"

#include <shoal/detail/scheduler.hpp>

namespace shoal::detail {

std::vector<Moments> of_all_ranks(const HostCommunicator& ranks, const std::vector<Moments>& own) {
  const std::vector<Moments> all = ranks.joined(own);
  std::vector<Moments> sums(own.size());
  for (std::size_t i = 0; i < all.size(); ++i) sums[i % own.size()].join(all[i]);
  return sums;
}

ScalingMeter::ScalingMeter(const ExecutionSpace& exec, int columns, std::optional<Sphere> sphere)
    : exec_(exec),
      unscaled_(Scaling::unscaled(columns, sphere)),
      counter_(for_light_work(exec), unscaled_.dims()),
      load_(exec, unscaled_) {}

void ScalingMeter::add(const RawRows& rows) {
  const std::int64_t block = block_rows(unscaled_.columns());
  for (std::int64_t first = 0; first < rows.size(); first += block) {
    load_(rows.slice(first, std::min(block, rows.size() - first))).visit([&](const auto& points) {
      counter_.add(points);
    });
  }
}

void ScalingMeter::add_points(const std::vector<double>& points) {
  const Matrix<double> copy =
      upload_rows(exec_, "shoal::scaling::points", points, unscaled_.dims());
  counter_.add(copy);
  exec_.fence("shoal::scaling::add_points");
}

Scaling ScalingMeter::fit(Normalization method, const HostCommunicator& ranks) const {
  return Scaling::fit(method, of_all_ranks(ranks, counter_.moments()), unscaled_.sphere);
}

}  // namespace shoal::detail
