#include "scale_tracker.hpp"

#include <algorithm>
#include <shoal/detail/message.hpp>
#include <shoal/limits.hpp>

#include "point_loader.hpp"
#include "rescale.hpp"

namespace shoal::detail {
namespace {

/// One row in this many is looked at. It is a prime, so that few periods of an input can hide.
constexpr std::int64_t stride = 61;
/// A column has left its range once this many different values, among that many rows that were
/// looked at, lie outside it. Lone wild values and codes such as -9999 never come to that.
constexpr std::ptrdiff_t alarming_values = 4;
constexpr std::int64_t remembered_samples = 64;

/// Returns the number of rows at the first regular review after `rows`.
std::int64_t next_review(std::int64_t rows, bool has_clustered) {
  std::int64_t review = least_start_rows - 1;
  while (has_clustered && review / 2 > rows) review /= 2;
  while (review <= rows) review *= 2;
  return review;
}

/// Returns the values outside the scaling's ranges in every stride-th row of the stream. `bounds`
/// keeps those ranges on the device.
std::vector<FarValue> sample_far_values(const ExecutionSpace& exec, const RawRows& rows,
                                        std::int64_t before, const Scaling& scaling,
                                        Vector<double>& bounds) {
  const std::int64_t first = stride - 1 - before % stride;
  std::vector<FarValue> found;
  if (first >= rows.size()) return found;
  const RawRows rest = rows.slice(first, rows.size() - first);
  if (!rest.on_host()) {
    if (bounds.size() == 0) {
      std::vector<double> both = scaling.low;
      both.insert(both.end(), scaling.high.begin(), scaling.high.end());
      bounds = upload(exec, "shoal::scaling::bounds", both);
    }
    if (!any_outside(exec, rest, stride, bounds)) return found;
  }
  const std::vector<double> values = host_copy(exec, rest, stride);
  const int width = scaling.columns();
  const Sphere place = scaling.sphere.value_or(Sphere{-1, -1});
  for (std::int64_t i = 0; i * width < std::ssize(values); ++i) {
    for (int k = 0; k < width; ++k) {
      const double value = values[i * width + k];
      if (value >= scaling.low[k] && value <= scaling.high[k]) continue;
      if (k != place.latitude && k != place.longitude) {
        found.push_back({before + first + i * stride, k, value});
      }
    }
  }
  return found;
}

std::vector<ColumnSpread> spreads_of(const WaitingRows& waiting, const Scaling& scaling) {
  std::vector<double> points;
  std::vector<double> weights = waiting.weights;
  for (double& weight : weights) weight = weight >= least_weight ? weight : 0;
  for (const std::int64_t row : weights.empty() ? spread_sample(std::ssize(waiting.labels))
                                                : weighted_sample(weights, spread_sample_rows)) {
    for (int k = 0; k < scaling.dims(); ++k) {
      points.push_back(waiting.values[row * scaling.dims() + k] * scaling.scale[k] +
                       scaling.offset[k]);
    }
  }
  return shoal::spreads_of(points, scaling.dims());
}

/// Makes a spread at least a third of what the rows that have left its range show.
void widen(ColumnSpread& spread, std::vector<double> values) {
  const double centre = spread.tame.mean;
  std::ranges::sort(values, {}, [&](double value) { return std::abs(value - centre); });
  const double value = values[(values.size() - 1) / 2];
  for (Moments* moments : {&spread.all, &spread.tame}) {
    const double deviation = std::max(moments->deviation(), std::abs(value - centre) / 3);
    moments->m2 = deviation * deviation * static_cast<double>(moments->count);
    moments->min = std::min(moments->min, value);
    moments->max = std::max(moments->max, value);
  }
  const auto [low, high] = std::ranges::minmax(values);
  spread.grain = std::max(spread.grain, std::min((high - low) / 2, spread.tame.deviation()));
  spread.is_sparse = false;
}

/// Names the last row of the micro-cluster that holds the value.
std::string row_with(FlatteningValue wild, const StreamModel& micro, const Scaling& scaling) {
  const double scaled = (wild.value - scaling.offset[wild.column]) / scaling.scale[wild.column];
  const auto distance = [&](std::size_t i) {
    return std::abs(micro.centroid[i * micro.dims + wild.column] - scaled);
  };
  std::size_t nearest = 0;
  for (std::size_t i = 1; i < micro.size(); ++i) {
    if (distance(i) < distance(nearest)) nearest = i;
  }
  return (micro.clock.timed ? "the row of time " : "row ") +
         TimeColumn().text(micro.last_time[nearest]);
}

}  // namespace

ScaleTracker::ScaleTracker(Normalization method, std::vector<Column> columns,
                           HostCommunicator ranks, std::vector<FarValue> far_values)
    : method_(method),
      columns_(std::move(columns)),
      ranks_(std::move(ranks)),
      far_values_(std::move(far_values)) {}

bool ScaleTracker::note(const FarValue& value) {
  std::erase_if(far_values_, [&](const FarValue& old) {
    return old.row <= value.row - remembered_samples * stride ||
           (old.column == value.column && old.value == value.value);
  });
  far_values_.push_back(value);
  return std::ranges::count(far_values_, value.column, &FarValue::column) >= alarming_values;
}

std::optional<std::int64_t> ScaleTracker::rows_until_review(const ExecutionSpace& exec,
                                                            const RawRows& rows,
                                                            std::int64_t before,
                                                            const Scaling& scaling,
                                                            bool has_clustered) {
  const HostCommunicator::Share share = ranks_.share(rows.size());
  std::int64_t end = next_review(before, has_clustered);
  const std::int64_t first = before + share.first;
  const RawRows own = rows.slice(0, std::clamp<std::int64_t>(end - first, 0, rows.size()));
  for (const FarValue& value :
       ranks_.joined(sample_far_values(exec, own, first, scaling, bounds_))) {
    if (value.row >= end) break;
    if (!note(value)) continue;
    is_alarmed_ = true;
    end = value.row + 1;
  }
  return end - before <= share.total ? std::optional(end - before) : std::nullopt;
}

Scaling ScaleTracker::review(const Stream& stream, const Scaling& scaling) {
  const StreamModel micro = stream.model_of_last_step();
  std::vector<ColumnSpread> found = spreads_of(micro, scaling);
  if (micro.counts.rows < spread_sample_rows) {
    // Only the state of rank 0 holds the waiting rows.
    const WaitingRows waiting = stream.state().waiting;
    if (std::ssize(waiting.labels) > micro.counts.rows) found = spreads_of(waiting, scaling);
    adopt(ranks_, 0, found);
  }
  if (found.front().all.count == 0) return scaling;
  bounds_ = {};
  if (const auto wild = flattening_value(found, scaling); wild && micro.size() > 0) {
    warning_ = wild->warning(row_with(*wild, micro, scaling), columns_, method_);
  }
  if (std::exchange(is_alarmed_, false)) {
    std::vector<std::vector<double>> values(found.size());
    for (const FarValue& far : std::exchange(far_values_, {}))
      values[far.column].push_back(far.value);
    for (std::size_t k = 0; k < found.size(); ++k) {
      if (std::ssize(values[k]) >= alarming_values) widen(found[k], values[k]);
    }
  }
  // Micro-clusters blur the extremes, so those that are known stay. Each lies one width within the
  // range that counts as near.
  for (int k = 0; method_ == Normalization::minmax && k < scaling.dims(); ++k) {
    const double width = (scaling.high[k] - scaling.low[k]) / 3;
    found[k].all.min = std::min(found[k].all.min, scaling.low[k] + width);
    found[k].all.max = std::max(found[k].all.max, scaling.high[k] - width);
  }
  Scaling fitted = fit_scaling(method_, found, columns_, scaling.sphere);
  if (differs_much(scaling, fitted)) return fitted;
  return {scaling.method, scaling.sphere, scaling.offset, scaling.scale, fitted.low, fitted.high};
}

}  // namespace shoal::detail
