#include "tracker.hpp"

#include <shoal/limits.hpp>

#include "track/period_end.hpp"

namespace shoal::detail {
namespace {

constexpr int most_sampled = 4096;
/// A period with fewer rows is joined to the next.
constexpr int least_rows = 40;

/// Tells whether a row is in the sample after that many halvings. The golden ratio spreads the
/// rows that are kept evenly, and in step with no period of the input.
bool is_sampled(std::int64_t number, int halvings) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  return static_cast<std::uint64_t>(number + 1) * golden_ratio <= ~std::uint64_t{0} >> halvings;
}

void halve(PeriodSample& sample) {
  PeriodSample half{sample.end, sample.rows, sample.halvings + 1};
  for (int i = 0; i < sample.cloud.size(); ++i) {
    if (!is_sampled(sample.numbers[i], half.halvings)) continue;
    half.cloud.append(sample.cloud.point(i), sample.cloud.weights[i]);
    half.times.push_back(sample.times[i]);
    half.numbers.push_back(sample.numbers[i]);
  }
  sample = std::move(half);
}

/// Periods end at multiples of their length, so days end at midnight.
double end_after(double time, double length) {
  const double end = (std::floor(time / length) + 1) * length;
  return end > time ? end : std::max(end + length, std::nextafter(time, INFINITY));
}

}  // namespace

Tracker::Tracker(const ExecutionSpace& exec, HostCommunicator ranks, const StreamSetup& setup)
    : exec_(exec),
      ranks_(std::move(ranks)),
      order_(setup.order),
      columns_(setup.schema.columns),
      peaks_(setup.options.live_peaks),
      memory_(setup.memory()) {}

void Tracker::give(TaggedRows rows, ScaledStream& stream) {
  if (!memory_.track_every) return stream.take(rows);
  std::optional<double>& end = memory_.sample.end;
  const bool timed = ranks_.max_of(!rows.times.empty());
  while (ranks_.sum_of(rows.size()) > 0) {
    const Cut cut = timed ? cut_by_time(rows) : cut_by_number(rows, stream.rows());
    if (end) {
      const TaggedRows part = rows.take_first(cut.own);
      sample(part, stream);
      stream.take(part);
      if (!cut.next) return;
      close_period(stream);
    }
    end = end_after(*cut.next, *memory_.track_every);
  }
}

Tracker::Cut Tracker::cut_by_number(const TaggedRows& rows, std::int64_t before) const {
  const HostCommunicator::Share share = ranks_.share(rows.size());
  const double room =
      std::max(std::ceil(memory_.sample.end.value_or(0)) - static_cast<double>(before), 0.0);
  if (room > static_cast<double>(share.total)) return {share.count};
  return {std::clamp<std::int64_t>(static_cast<std::int64_t>(room) - share.first, 0, share.count),
          static_cast<double>(before) + room};
}

Tracker::Cut Tracker::cut_by_time(const TaggedRows& rows) const {
  const double end = memory_.sample.end.value_or(-INFINITY);
  const auto later = std::ranges::find_if(rows.times, [&](double time) { return time >= end; });
  Cut cut{later - rows.times.begin()};
  double next = later == rows.times.end() ? INFINITY : *later;
  if (order_ == RowOrder::by_rank) {
    // The period ends on the lowest rank that has a later row.
    const int first = ranks_.min_of(std::isinf(next) ? ranks_.size() : ranks_.rank());
    if (ranks_.rank() > first) cut.own = 0, next = INFINITY;
  }
  if (next = ranks_.min_of(next); !std::isinf(next)) cut.next = next;
  return cut;
}

void Tracker::sample(const TaggedRows& rows, const ScaledStream& stream) {
  PeriodSample& sample = memory_.sample;
  const HostCommunicator::Share share = ranks_.share(rows.size());
  const std::int64_t before = stream.rows();
  std::vector<std::int64_t> chosen;
  for (std::int64_t i = 0; i < share.total; ++i) {
    if (!is_sampled(before + i, sample.halvings)) continue;
    chosen.push_back(i);
    if (sample.cloud.size() + std::ssize(chosen) <= most_sampled) continue;
    halve(sample);
    std::erase_if(chosen,
                  [&](std::int64_t row) { return !is_sampled(before + row, sample.halvings); });
  }
  sample.rows += share.total;
  if (chosen.empty()) return;

  std::vector<std::int64_t> own;
  std::vector<double> times;
  for (const std::int64_t row : chosen) {
    if (row < share.first || row >= share.first + share.count) continue;
    own.push_back(row - share.first);
    times.push_back(rows.times.empty() ? static_cast<double>(before + row)
                                       : rows.times[own.back()]);
  }
  const int width = stream.row_width();
  const std::vector<double> values = ranks_.joined(host_copy(exec_, rows.rows, own));
  times = ranks_.joined(times);
  const Scaling geometry = stream.geometry();
  if (!load_) load_.emplace(exec_, geometry);
  const std::vector<double> points =
      host_copy(exec_, (*load_)(RawRows(values, width).columns(0, geometry.columns())));
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const double weight = width > geometry.columns() ? values[(i + 1) * width - 1] : 1;
    sample.cloud.append(std::span(points).subspan(i * geometry.dims(), geometry.dims()),
                        std::max(weight, least_weight));
    sample.times.push_back(times[i]);
    sample.numbers.push_back(before + chosen[i]);
  }
}

void Tracker::close_period(const ScaledStream& stream) {
  if (memory_.sample.cloud.size() < least_rows) return;
  const Period period =
      end_period(exec_, *memory_.sample.end, stream.present_scaling(), columns_, peaks_, memory_);
  memory_.sample = {};
  if (observer_) observer_(period);
}

}  // namespace shoal::detail
