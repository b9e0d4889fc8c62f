#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <shoal/errors.hpp>
#include <shoal/limits.hpp>
#include <shoal/stream_model.hpp>
#include <span>

namespace shoal {
namespace {

/// Finds by bisection the z at which a standard normal's upper tail holds `tail`, which must be at
/// most 1/2.
double upper_normal_quantile(double tail) {
  double low = 0;
  double high = 40;
  for (int step = 0; step < 60; ++step) {
    const double middle = (low + high) / 2;
    (std::erfc(middle / std::numbers::sqrt2) / 2 > tail ? low : high) = middle;
  }
  return low;
}

std::span<const double> row(const std::vector<double>& matrix, int dims, std::size_t index) {
  return std::span(matrix).subspan(index * dims, dims);
}

}  // namespace

void AbsorptionSeries::mark(std::int64_t all_rows, std::int64_t all_tested,
                            std::int64_t all_absorbed, double now) {
  // A bin is a power of two rows wide, so bins only ever join in pairs.
  const auto shift_at = [](std::int64_t count) {
    return std::bit_width(static_cast<std::uint64_t>((count - 1) / most_marks));
  };
  const auto shift = shift_at(all_rows);
  const bool same_bins = !rows.empty() && shift_at(rows.back()) == shift;
  std::size_t kept = same_bins ? rows.size() - 1 : 0;
  rows.push_back(all_rows);
  tested.push_back(all_tested);
  absorbed.push_back(all_absorbed);
  time.push_back(now);
  const auto each_array = [&](auto act) { act(rows), act(tested), act(absorbed), act(time); };
  for (std::size_t i = kept; i < rows.size(); ++i) {
    if (i + 1 < rows.size() && (rows[i] - 1) >> shift == (rows[i + 1] - 1) >> shift) continue;
    each_array([&](auto& values) { values[kept] = values[i]; });
    ++kept;
  }
  each_array([&](auto& values) { values.resize(kept); });
}

bool StreamModel::shapes_agree() const {
  const std::size_t rows = size();
  return dims >= 1 && classes >= 0 && classes <= max_classes && weight.size() == rows &&
         count.size() == rows && centroid.size() == rows * dims && m2.size() == rows * dims &&
         time_mean.size() == rows && time_m2.size() == rows && last_time.size() == rows &&
         created.size() == rows && class_counts.size() == rows * classes &&
         absorption.shapes_agree();
}

double StreamModel::pooled_variance() const {
  if (size() == 0) return 0;
  return std::accumulate(m2.begin(), m2.end(), 0.0) /
         std::accumulate(weight.begin(), weight.end(), 0.0);
}

double StreamModel::radius(std::size_t cluster) const {
  const auto squares = row(m2, dims, cluster);
  return std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0) / weight[cluster]);
}

double StreamModel::relevance_stamp(std::size_t cluster, std::int64_t recent) const {
  if (count[cluster] < 2 * recent) return time_mean[cluster];
  const auto rows = static_cast<double>(count[cluster]);
  const double deviation = std::sqrt(time_m2[cluster] / rows);
  const double z = upper_normal_quantile(static_cast<double>(recent) / (2 * rows));
  return std::min(time_mean[cluster] + deviation * z, last_time[cluster]);
}

void StreamModel::fade_by_age(double half_life) {
  constexpr double least_factor = 0x1p-64;
  for (std::size_t i = 0; i < size(); ++i) {
    const double span = 2 * (last_time[i] - time_mean[i]) / half_life * std::numbers::ln2;
    const double of_newest = std::exp2((last_time[i] - clock.now(counts.rows)) / half_life);
    const double of_rest = span > 0 ? -std::expm1(-span) / span : 1;
    const double factor =
        std::max(of_newest * std::max(of_rest, 1 / static_cast<double>(count[i])), least_factor);
    weight[i] *= factor;
    for (double& squares : std::span(m2).subspan(i * dims, dims)) squares *= factor;
  }
}

void StreamModel::validate() const {
  if (!shapes_agree()) throw DataError("the model's arrays do not agree in size");
  // A mean of rows at the limit may round to just over it.
  const auto is_coordinate = [](double x) { return std::abs(x) <= 2 * max_coordinate; };
  const auto is_square = [](double x) { return std::isfinite(x) && x >= 0; };
  const auto is_weight = [](double x) { return std::isfinite(x) && x > 0; };
  if (!std::ranges::all_of(centroid, is_coordinate) || !std::ranges::all_of(m2, is_square) ||
      !std::ranges::all_of(count, [](std::int64_t n) { return n > 0; }) ||
      !std::ranges::all_of(weight, is_weight) || !is_weight(mean_weight.value_or(1))) {
    throw DataError("the model holds a centroid, a deviation or a weight that is out of range");
  }
  if (std::ranges::adjacent_find(id, std::greater_equal()) != id.end() ||
      (!id.empty() && id.back() >= counts.next_id)) {
    throw DataError("the model's ids do not rise to below its next id");
  }
  if (std::accumulate(count.begin(), count.end(), counts.expired + counts.rejected) !=
      counts.rows) {
    throw DataError("the model's counts do not add up to its rows");
  }
}

ClusterFeature cluster_feature(const StreamModel& model, std::size_t cluster) {
  const double n = model.weight[cluster];
  const auto mean = row(model.centroid, model.dims, cluster);
  const auto m2 = row(model.m2, model.dims, cluster);
  ClusterFeature feature;
  for (int k = 0; k < model.dims; ++k) {
    feature.cf1x.push_back(n * mean[k]);
    feature.cf2x.push_back(m2[k] + n * mean[k] * mean[k]);
  }
  feature.cf1t = static_cast<double>(model.count[cluster]) * model.time_mean[cluster];
  feature.cf2t = model.time_m2[cluster] + feature.cf1t * model.time_mean[cluster];
  feature.n = model.count[cluster];
  return feature;
}

}  // namespace shoal
