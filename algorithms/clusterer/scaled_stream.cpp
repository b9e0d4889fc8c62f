#include "scaled_stream.hpp"

#include <algorithm>
#include <shoal/detail/reorder.hpp>

#include "scaling/rescale.hpp"

namespace shoal::detail {
namespace {

/// Tells whether two scalings differ by no more than rounding, as those of two builds may.
bool agree(const Scaling& a, const Scaling& b) {
  constexpr double rounding = 1e-12;
  for (int k = 0; k < a.dims(); ++k) {
    const double tolerance = rounding * (std::abs(a.offset[k]) + a.scale[k]);
    if (std::abs(a.offset[k] - b.offset[k]) > tolerance ||
        std::abs(a.scale[k] - b.scale[k]) > tolerance)
      return false;
  }
  return true;
}

bool is_measured(Normalization method) {
  return method == Normalization::minmax || method == Normalization::zscore;
}

}  // namespace

ScaledStream::ScaledStream(const ExecutionSpace& exec, HostCommunicator ranks, RowOrder order)
    : exec_(exec), ranks_(std::move(ranks)), order_(order) {}

ScaledStream::ScaledStream(const ExecutionSpace& exec, const StreamSetup& setup,
                           const Context& context)
    : ScaledStream(exec, context.ranks, setup.order) {
  const Scaling geometry = setup.geometry(context.diagnostics);
  record_.stream_options = setup.stream_options(ranks_.size());
  method_ = setup.normalization();
  record_.scaling_chosen = method_ != Normalization::automatic;
  const Schema& schema = setup.earlier ? setup.earlier->schema : setup.schema;
  columns_ = schema.columns;
  is_weighted_ = !schema.weight.empty();
  if (setup.earlier) {
    record_.scaling = setup.earlier->scaling;
    record_.scaling_source = setup.earlier->scaling_source;
    record_.far_rows = setup.earlier->far_rows;
    record_.far_values = setup.earlier->far_values;
    earlier_ = setup.earlier->stream;
    rows_ = ranks_.value_of(0, earlier_->model.counts.rows + std::ssize(earlier_->waiting.labels));
    if (record_.stream_options.half_life && !setup.earlier->stream_options.half_life) {
      earlier_->model.fade_by_age(*record_.stream_options.half_life);
      earlier_->merging.pooled_variance = earlier_->model.pooled_variance();
    }
    // A stream that was saved before its first row has had nothing to fit a scaling to.
    if (rows_ > 0) return;
    if (record_.scaling_source != ScalingSource::ranges) needs_scaling_ = is_measured(method_);
    return;
  }
  record_.scaling = geometry;
  if (method_ == Normalization::robust) record_.scaling.method = method_;
  needs_scaling_ = is_measured(method_);
}

bool ScaledStream::follows(const StreamSetup& setup) const {
  return record_.stream_options == setup.stream_options(ranks_.size()) && order_ == setup.order &&
         method_ == setup.normalization() && geometry() == setup.geometry({});
}

ScalingMeter& ScaledStream::meter() {
  if (!meter_) meter_ = std::make_shared<ScalingMeter>(exec_, record_.scaling.columns(), sphere());
  return *meter_;
}

void ScaledStream::measure(const RawRows& rows) {
  if (has_started() || !held_.empty()) {
    throw InvalidArgument("rows can be measured for the scaling only before the first update");
  }
  meter().add(rows);
}

/// Rank 0 measures them all in order, so that the scaling is the same on any number of ranks.
void ScaledStream::measure_held_rows() {
  const int width = row_width();
  for (const HostRows& held : held_) {
    const std::vector<double> values = ranks_.joined(held.values);
    const RawRows rows(values, width);
    const std::int64_t wanted = std::max<std::int64_t>(first_rows(width) - meter().rows(), 0);
    if (ranks_.rank() == 0) meter().add(rows.slice(0, std::min(rows.size(), wanted)));
  }
}

void ScaledStream::check_ranges() {
  const Scaling fitted =
      shoal::fit_scaling(record_.scaling.method, meter().spreads(ranks_), columns_, sphere());
  meter_.reset();
  if (record_.scaling_source != ScalingSource::ranges || !agree(fitted, record_.scaling)) {
    throw InvalidArgument("--resume cannot change --ranges: the stream has another scaling");
  }
}

void ScaledStream::fit_scaling(ScalingSource source) {
  if (source == ScalingSource::ranges && ranks_.sum_of(meter().rows()) < 2) {
    meter_.reset();
    throw DataError("the ranges need at least two rows without a missing value");
  }
  if (source == ScalingSource::ranges && earlier_) return check_ranges();
  if (method_ == Normalization::none || method_ == Normalization::robust) {
    throw InvalidArgument("--ranges sets the scaling for --normalize minmax or zscore, but not " +
                          std::string(name_of(method_)));
  }
  measure_held_rows();
  const std::vector<ColumnSpread> spreads = meter().spreads(ranks_);
  const Scaling fitted =
      shoal::fit_scaling(method_ == Normalization::automatic ? Normalization::minmax : method_,
                         spreads, columns_, sphere());
  if (source != ScalingSource::ranges) flattening_ = flattening_value(spreads, fitted);
  record_.scaling = fitted;
  record_.scaling_source = source;
  record_.scaling_chosen = true;
  needs_scaling_ = false;
  meter_.reset();
  start();
}

void ScaledStream::start() {
  if (has_started()) return;
  if (needs_scaling_) return fit_scaling(meter_ ? ScalingSource::input : ScalingSource::first_rows);
  if (record_.scaling_follows_rows()) {
    tracker_.emplace(method_, columns_, ranks_, record_.far_values);
  }
  if (earlier_) has_clustered_ = earlier_->model.counts.rows > 0;
  open_stream(std::exchange(earlier_, {}));
  // The scaling has just been fitted to these rows, so they need no review.
  for (; !held_.empty(); held_.pop_front()) {
    const HostRows& held = held_.front();
    cluster({{held.values, row_width()}, held.labels, held.times});
  }
}

void ScaledStream::open_stream(const std::optional<StreamState>& state) {
  const StreamRanks ranks{Communicator(ranks_), order_};
  stream_.reset();
  stream_ = state ? Stream(exec_, *state, record_.stream_options, ranks)
                  : Stream(exec_, record_.scaling.dims(), record_.stream_options, ranks);
  load_.emplace(exec_, record_.scaling);
  if (observer_) stream_->observe(observer_);
}

void ScaledStream::take(TaggedRows rows) {
  // A first pass that found no usable row counts as none.
  if (meter_ && ranks_.sum_of(meter_->rows()) == 0) meter_.reset();
  if (needs_scaling_ && !meter_) {
    const std::int64_t room = first_rows(row_width()) - held_rows_;
    const std::int64_t count = std::min(ranks_.sum_of(rows.size()), room);
    const auto [values, labels, times] = rows.take_first(own_among(count, rows));
    held_.push_back(
        {host_copy(exec_, values), {labels.begin(), labels.end()}, {times.begin(), times.end()}});
    held_rows_ += count;
    if (count < room) return;
  }
  start();
  while (tracker_) {
    const auto count =
        tracker_->rows_until_review(exec_, rows.rows.columns(0, record_.scaling.columns()), rows_,
                                    record_.scaling, has_clustered_);
    if (!count) break;
    cluster(rows.take_first(own_among(*count, rows)));
    review();
  }
  cluster(rows);
}

std::int64_t ScaledStream::own_among(std::int64_t count, const TaggedRows& rows) const {
  const HostCommunicator::Share share = ranks_.share(rows.size());
  if (order_ == RowOrder::by_rank || count == share.total || ranks_.alone()) {
    return std::clamp<std::int64_t>(count - share.first, 0, share.count);
  }
  const std::vector<std::size_t> order = order_of(ranks_.joined(arrival_times(rows.times)));
  return std::count_if(order.begin(), order.begin() + count, [&](std::int64_t row) {
    return row >= share.first && row < share.first + share.count;
  });
}

void ScaledStream::cluster(const TaggedRows& rows) {
  const HostCommunicator::Share share = ranks_.share(rows.size());
  if (flattening_) {
    const auto own = find_value(exec_, rows.rows, flattening_->column, flattening_->value);
    const std::int64_t row = ranks_.min_of(own ? share.first + *own : share.total);
    if (row < share.total) {
      warning_ = std::exchange(flattening_, {})
                     ->warning("row " + std::to_string(rows_ + row + 1), columns_, method_);
    }
  }
  const Vector<const double> weights =
      is_weighted_ && rows.size() > 0 ? weights_.last_of(rows.rows) : Vector<const double>();
  (*load_)(rows.rows.columns(0, record_.scaling.columns())).visit([&](const auto& points) {
    stream_->update_with_host_tags(points, rows.labels, rows.times, weights);
  });
  rows_ += share.total;
}

void ScaledStream::review() {
  const Scaling scaling = tracker_->review(*stream_, record_.scaling);
  if (differs_much(record_.scaling, scaling)) return convert(stream_->state(), scaling);
  record_.scaling = scaling;
}

void ScaledStream::convert(StreamState state, const Scaling& scaling) {
  rescale(state, std::exchange(record_.scaling, scaling), scaling);
  const bool scales = scaling.method != Normalization::none;
  record_.scaling_source = scales ? ScalingSource::rows_so_far : ScalingSource::none;
  open_stream(std::move(state));
}

std::unique_ptr<ScaledStream> ScaledStream::reviewed() const {
  if (!tracker_) return nullptr;
  ScaleTracker tracker = *tracker_;
  const Scaling scaling = tracker.review(*stream_, record_.scaling);
  if (!differs_much(record_.scaling, scaling)) return nullptr;
  std::unique_ptr<ScaledStream> other(new ScaledStream(exec_, ranks_, order_));
  other->record_ = record_;
  other->warning_ = warning_;
  other->tracker_ = std::move(tracker);
  other->convert(stream_->state(), scaling);
  return other;
}

std::unique_ptr<ScaledStream> ScaledStream::settled() const {
  if (has_started()) return has_clustered_ || rows_ >= least_start_rows ? nullptr : reviewed();
  std::unique_ptr<ScaledStream> other = copy();
  other->start();
  std::unique_ptr<ScaledStream> better = other->settled();
  return better ? std::move(better) : std::move(other);
}

Scaling ScaledStream::present_scaling() const {
  const std::unique_ptr<ScaledStream> other = settled();
  return (other ? *other : *this).record_.scaling;
}

StreamResult ScaledStream::present_model() const {
  const std::unique_ptr<ScaledStream> other = settled();
  const ScaledStream& source = other ? *other : *this;
  return {.scaling = source.record_.scaling, .micro = source.stream().model()};
}

std::string ScaledStream::warning() const {
  return warning_.empty() && tracker_ ? tracker_->warning() : warning_;
}

void ScaledStream::flush() {
  if (needs_scaling_ && held_rows_ + ranks_.sum_of(meter_ ? meter_->rows() : 0) == 0) return;
  start();
  if (tracker_ && rows_ > 0 && rows_ < least_start_rows && !has_clustered_) review();
  has_clustered_ = rows_ > 0;
  stream_->flush();
}

void ScaledStream::observe(RowSink::Observer observer) {
  observer_ = [exec = exec_, observer = std::move(observer)](const Placements& rows) {
    if (!observer) return;
    observer(rows.first_row, to_vector(exec, rows.ids), to_vector(exec, rows.absorbed));
  };
  if (has_started()) stream_->observe(observer_);
}

ClustererState ScaledStream::record() const {
  ClustererState record = record_;
  // A scaling that follows the stream leaves no row far out but a wild one, which is an outlier.
  if (!tracker_) record.far_rows += ranks_.sum_of(load_->far_rows());
  if (tracker_) record.far_values = tracker_->far_values();
  return record;
}

std::unique_ptr<ScaledStream> ScaledStream::copy() const {
  std::unique_ptr<ScaledStream> other(new ScaledStream(exec_, ranks_, order_));
  other->record_ = has_started() ? record() : record_;
  other->columns_ = columns_;
  other->method_ = method_;
  other->warning_ = warning();
  other->earlier_ = has_started() ? stream_->state() : earlier_;
  other->is_weighted_ = is_weighted_;
  other->rows_ = rows_;
  other->needs_scaling_ = needs_scaling_;
  // No rows are held once a first pass has begun, so the copy will only read this meter.
  other->meter_ = meter_;
  other->held_ = held_;
  other->held_rows_ = has_started() ? 0 : held_rows_;
  return other;
}

}  // namespace shoal::detail
