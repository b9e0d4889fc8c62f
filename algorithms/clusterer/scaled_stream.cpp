#include "scaled_stream.hpp"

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

}  // namespace

ScaledStream::ScaledStream(const ExecutionSpace& exec, HostCommunicator ranks, RowOrder order)
    : exec_(exec), ranks_(std::move(ranks)), order_(order) {}

ScaledStream::ScaledStream(const ExecutionSpace& exec, const StreamSetup& setup,
                           const Context& context)
    : ScaledStream(exec, context.ranks, setup.order) {
  const std::optional<Sphere> sphere = setup.sphere(context.diagnostics);
  record_.stream_options = setup.stream_options(ranks_.size());
  method_ = setup.normalization();
  record_.scaling_chosen = method_.has_value();
  if (setup.earlier) {
    record_.scaling = setup.earlier->scaling;
    record_.scaling_source = setup.earlier->scaling_source;
    record_.far_rows = setup.earlier->far_rows;
    earlier_ = setup.earlier->stream;
    needs_scaling_ =
        record_.scaling_source == ScalingSource::first_few_rows && earlier_->model.counts.rows == 0;
    return;
  }
  if (setup.schema.width() == 0) throw InvalidArgument("a stream needs at least one column");
  record_.scaling = Scaling::unscaled(setup.schema.width(), sphere);
  needs_scaling_ = method_.value_or(Normalization::none) != Normalization::none;
  if (!method_ && setup.schema.width() >= DominantColumn::least_columns) {
    watch_.emplace(exec, record_.scaling, setup.schema.columns, ranks_);
  }
}

bool ScaledStream::follows(const StreamSetup& setup) const {
  return record_.stream_options == setup.stream_options(ranks_.size()) && order_ == setup.order &&
         method_ == setup.normalization() && sphere() == setup.sphere({});
}

bool ScaledStream::has_too_few_rows() const {
  return needs_scaling_ && !meter_ && rows_without_scaling() < least_scaling_rows;
}

std::vector<double> ScaledStream::provisional_points() const {
  if (!needs_scaling_ || !earlier_) return {};
  const Scaling& scaling = record_.scaling;
  std::vector<double> points = earlier_->waiting.values;
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i] = points[i] * scaling.scale[i % scaling.dims()] + scaling.offset[i % scaling.dims()];
  }
  return points;
}

std::int64_t ScaledStream::rows_without_scaling() const {
  // Only the state of rank 0 need hold the waiting rows.
  return held_rows_ + ranks_.value_of(0, earlier_ ? std::ssize(earlier_->waiting.labels) : 0);
}

ScalingMeter& ScaledStream::meter() {
  if (!meter_) {
    meter_ = std::make_shared<ScalingMeter>(exec_, record_.scaling.columns(), sphere());
    if (ranks_.rank() == 0) meter_->add_points(provisional_points());
  }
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
  const int width = record_.scaling.columns();
  for (const HostRows& held : held_) {
    const std::vector<double> values = ranks_.joined(held.values);
    const RawRows rows(values, width);
    const std::int64_t wanted = std::max<std::int64_t>(first_rows(width) - meter().rows(), 0);
    if (ranks_.rank() == 0) meter().add(rows.slice(0, std::min(rows.size(), wanted)));
  }
}

void ScaledStream::check_ranges() {
  const Scaling fitted = meter().fit(record_.scaling.method, ranks_);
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
  if (method_ == Normalization::none) {
    throw InvalidArgument("--ranges sets a scaling, and --normalize none asks for none");
  }
  measure_held_rows();
  std::vector<double> waiting = provisional_points();
  const Scaling& scaling = record_.scaling =
      meter().fit(method_.value_or(Normalization::minmax), ranks_);
  for (std::size_t i = 0; i < waiting.size(); ++i) {
    waiting[i] =
        (waiting[i] - scaling.offset[i % scaling.dims()]) / scaling.scale[i % scaling.dims()];
  }
  if (earlier_) earlier_->waiting.values = std::move(waiting);
  record_.scaling_source = source;
  record_.scaling_chosen = true;
  needs_scaling_ = false;
  meter_.reset();
  watch_.reset();
  start(false);
}

void ScaledStream::start(bool more_may_come) {
  if (has_started()) return;
  // A provisional scaling stays as it is until there are new rows, or none will come.
  if (more_may_come && earlier_ && held_.empty() && !meter_) needs_scaling_ = false;
  if (needs_scaling_) {
    if (meter_) return fit_scaling(ScalingSource::input);
    const bool too_few = more_may_come && has_too_few_rows();
    return fit_scaling(too_few ? ScalingSource::first_few_rows : ScalingSource::first_rows);
  }
  const StreamRanks ranks{Communicator(ranks_), order_};
  stream_ = earlier_ ? Stream(exec_, *earlier_, record_.stream_options, ranks)
                     : Stream(exec_, record_.scaling.dims(), record_.stream_options, ranks);
  earlier_.reset();
  load_.emplace(exec_, record_.scaling);
  if (observer_) stream_->observe(observer_);
  for (; !held_.empty(); held_.pop_front()) {
    const HostRows& held = held_.front();
    take(RawRows(held.values, record_.scaling.columns()), held.labels, held.times);
  }
}

void ScaledStream::take(const RawRows& rows, std::span<const int> labels,
                        std::span<const double> times) {
  // A first pass that found no usable row counts as none.
  if (meter_ && ranks_.sum_of(meter_->rows()) == 0) meter_.reset();
  if (needs_scaling_ && !meter_) {
    held_.push_back(
        {host_copy(exec_, rows), {labels.begin(), labels.end()}, {times.begin(), times.end()}});
    held_rows_ += ranks_.sum_of(rows.size());
    if (rows_without_scaling() >= first_rows(record_.scaling.columns())) start(false);
    return;
  }
  start(false);
  const RawRows points = (*load_)(rows);
  if (watch_) watch_->add(points);
  points.visit([&](const auto& typed) { stream_->update_with_host_tags(typed, labels, times); });
}

void ScaledStream::flush() {
  start(true);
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
  record.far_rows += ranks_.sum_of(load_->far_rows());
  return record;
}

std::unique_ptr<ScaledStream> ScaledStream::copy() const {
  std::unique_ptr<ScaledStream> other(new ScaledStream(exec_, ranks_, order_));
  other->record_ = has_started() ? record() : record_;
  other->method_ = method_;
  other->earlier_ = has_started() ? stream_->state() : earlier_;
  other->needs_scaling_ = needs_scaling_;
  // No rows are held once a first pass has begun, so the copy will only read this meter.
  other->meter_ = meter_;
  other->held_ = held_;
  other->held_rows_ = held_rows_;
  return other;
}

}  // namespace shoal::detail
