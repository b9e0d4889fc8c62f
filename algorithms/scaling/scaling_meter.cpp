#include "scaling_meter.hpp"

#include <shoal/detail/scheduler.hpp>
#include <shoal/limits.hpp>

namespace shoal::detail {

namespace {

/// Joins moments of these two weights. That of `other` must be above 0.
void join(Moments& total, double weight, const Moments& other, double other_weight) {
  total.min = weight == 0 ? other.min : std::min(total.min, other.min);
  total.max = weight == 0 ? other.max : std::max(total.max, other.max);
  MomentUpdate(weight, other_weight).join(total.mean, total.m2, other.mean, other.m2);
}

}  // namespace

ScalingMeter::ScalingMeter(const ExecutionSpace& exec, int columns, std::optional<Sphere> sphere)
    : exec_(exec),
      unscaled_(Scaling::unscaled(columns, sphere)),
      counter_(for_light_work(exec), unscaled_.dims()),
      load_(exec, unscaled_),
      weighted_(unscaled_.dims()) {}

void ScalingMeter::add(const RawRows& rows) {
  const std::int64_t block = block_rows(unscaled_.columns());
  for (std::int64_t first = 0; first < rows.size(); first += block) {
    const RawRows part = rows.slice(first, std::min(block, rows.size() - first));
    const RawRows points = load_(part.columns(0, unscaled_.columns()));
    if (const std::int64_t wanted =
            spread_sample_rows - std::ssize(first_points_) / unscaled_.dims();
        wanted > 0) {
      const auto values = host_copy(exec_, points.slice(0, std::min(wanted, points.size())));
      first_points_.insert(first_points_.end(), values.begin(), values.end());
    }
    if (rows.columns() > unscaled_.columns()) {
      add_weighted(host_copy(exec_, points),
                   host_copy(exec_, part.columns(unscaled_.columns(), 1)));
    } else {
      points.visit([&](const auto& typed) { counter_.add(typed); });
    }
  }
}

void ScalingMeter::add_weighted(const std::vector<double>& points,
                                const std::vector<double>& weights) {
  auto next = points.begin();
  for (const double weight : weights) {
    const auto point = std::exchange(next, next + unscaled_.dims());
    if (weight < least_weight) continue;
    for (int k = 0; k < unscaled_.dims(); ++k) {
      join(weighted_[k], weight_, {1, point[k], point[k], point[k], 0}, weight);
    }
    weight_ += weight;
    ++weighted_rows_;
  }
}

std::vector<ColumnSpread> ScalingMeter::spreads(const HostCommunicator& ranks) const {
  std::vector<ColumnSpread> spreads = ranks.list_of(0, spreads_of(first_points_, unscaled_.dims()));
  for (ColumnSpread& spread : spreads) spread.all = {};
  const std::int64_t weighted_rows = ranks.sum_of(weighted_rows_);
  const std::vector<Moments> all = ranks.joined(weighted_rows > 0 ? weighted_ : counter_.moments());
  if (weighted_rows == 0) {
    for (std::size_t i = 0; i < all.size(); ++i) spreads[i % spreads.size()].all.join(all[i]);
    return spreads;
  }
  const std::vector<double> weights = ranks.each(weight_);
  for (std::size_t k = 0; k < spreads.size(); ++k) {
    Moments& total = spreads[k].all;
    double weight = 0;
    for (std::size_t rank = 0; rank < weights.size(); weight += weights[rank++]) {
      if (weights[rank] > 0) join(total, weight, all[rank * spreads.size() + k], weights[rank]);
    }
    total.count = weighted_rows;
    total.m2 *= static_cast<double>(weighted_rows) / weight;
  }
  return spreads;
}

}  // namespace shoal::detail
