#include "scaling_meter.hpp"

#include <shoal/detail/scheduler.hpp>

namespace shoal::detail {

ScalingMeter::ScalingMeter(const ExecutionSpace& exec, int columns, std::optional<Sphere> sphere)
    : exec_(exec),
      unscaled_(Scaling::unscaled(columns, sphere)),
      counter_(for_light_work(exec), unscaled_.dims()),
      load_(exec, unscaled_) {}

void ScalingMeter::add(const RawRows& rows) {
  const std::int64_t block = block_rows(unscaled_.columns());
  for (std::int64_t first = 0; first < rows.size(); first += block) {
    const RawRows points = load_(rows.slice(first, std::min(block, rows.size() - first)));
    if (const std::int64_t wanted = spread_sample_rows - counter_.rows(); wanted > 0) {
      const auto values = host_copy(exec_, points.slice(0, std::min(wanted, points.size())));
      first_points_.insert(first_points_.end(), values.begin(), values.end());
    }
    points.visit([&](const auto& typed) { counter_.add(typed); });
  }
}

std::vector<ColumnSpread> ScalingMeter::spreads(const HostCommunicator& ranks) const {
  std::vector<ColumnSpread> spreads = ranks.list_of(0, spreads_of(first_points_, unscaled_.dims()));
  for (ColumnSpread& spread : spreads) spread.all = {};
  const std::vector<Moments> all = ranks.joined(counter_.moments());
  for (std::size_t i = 0; i < all.size(); ++i) spreads[i % spreads.size()].all.join(all[i]);
  return spreads;
}

}  // namespace shoal::detail
