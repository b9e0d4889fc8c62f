#include <shoal/detail/checks.hpp>
#include <shoal/detail/message.hpp>
#include <shoal/stopwatch.hpp>
#include <shoal/stream_clusterer.hpp>

#include "results.hpp"
#include "row_filter.hpp"
#include "scaled_stream.hpp"

namespace shoal {

using detail::RowFilter;
using detail::ScaledStream;

/// Rows from memory go through the filter and then to the stream. Those from a source in io/ have
/// been filtered there.
class StreamClusterer::Pipeline final : public RowSink {
 public:
  Pipeline(const ExecutionSpace& exec, const StreamSetup& setup, const Context& context)
      : exec_(exec),
        context_(context),
        schema_(setup.earlier ? setup.earlier->schema : setup.schema),
        files_(setup.earlier ? setup.earlier->files : std::vector<TakenFile>()),
        stream_(exec, setup, context),
        filter_(context.ranks, schema_.width(), stream_.sphere(), setup.input(),
                setup.earlier ? setup.earlier->pending : HostRows{}),
        upload_(exec) {}

  void require_setup(const StreamSetup& setup) const override {
    const Schema& schema = setup.earlier ? setup.earlier->schema : setup.schema;
    if (schema_.columns != schema.columns || schema_.time.name != schema.time.name ||
        filter_.record().rows != setup.input().rows ||
        filter_.holds_rows() != (setup.earlier && !setup.earlier->pending.values.empty()) ||
        !stream_.follows(setup)) {
      throw InvalidArgument(
          "a run needs a clusterer that was made from its setup(), and has taken no rows since");
    }
  }

  [[nodiscard]] std::optional<Sphere> sphere() const override { return stream_.sphere(); }
  [[nodiscard]] bool needs_scaling() const override { return stream_.needs_scaling(); }
  void measure(std::span<const double> values) override {
    stream_.measure({values, schema_.width()});
  }
  void fit_scaling(ScalingSource source) override { stream_.fit_scaling(source); }
  void flush() override { stream_.flush(); }
  void observe(Observer observer) override { stream_.observe(std::move(observer)); }

  void take(const FilteredRows& rows) override {
    stream_.take({rows.values, schema_.width()}, rows.labels, rows.times);
  }

  void record_position(const SourcePosition& position) override {
    filter_ = RowFilter(context_.ranks, schema_.width(), stream_.sphere(), position.input,
                        position.pending);
    schema_.classes = position.classes;
    files_ = position.files;
  }

  [[nodiscard]] ClustererState state() const override {
    std::unique_ptr<ScaledStream> copy;
    if (!stream_.has_started()) {
      copy = stream_.copy();
      copy->start();
    }
    const ScaledStream& stream = copy ? *copy : stream_;
    ClustererState state = record_of(stream, filter_);
    state.stream = stream.stream().state();
    const std::vector<int>& labels = state.pending.labels;
    name_classes(state.schema.classes, std::max(state.stream.model.classes,
                                                labels.empty() ? 0 : std::ranges::max(labels) + 1));
    return state;
  }

  /// Leaves out the rows that update() would skip for their values.
  void measure_raw(const RawRows& rows) {
    detail::together(context_.ranks, [&] { require_width(rows); });
    for_each_block(rows, [&](const RawRows& block, std::int64_t /*first*/) {
      const RawRows on_device = upload_(block);
      if (detail::are_faultless(exec_, on_device, sphere())) return stream_.measure(on_device);
      std::vector<double> values = detail::host_copy(exec_, block);
      drop_faulty_rows(values, schema_.width(), sphere());
      measure(values);
    });
  }

  void update(const RawRows& rows, const RowTags& tags) {
    const Stopwatch watch;
    std::vector<int> spare_labels;
    std::vector<double> spare_times;
    const std::span<const int> labels = tags.labels.on_host(exec_, spare_labels);
    const std::span<const double> times = tags.times.on_host(exec_, spare_times);
    if (context_.ranks.sum_of(rows.size()) == 0) return;
    admit(rows, labels, times);
    // Pending rows that came from a file will now be judged here, so it need not give them again.
    if (filter_.holds_rows()) count_pending_as_taken();
    for_each_block(rows, [&](const RawRows& block, std::int64_t first) {
      const auto part = [&](auto all) {
        return all.empty() ? all : all.subspan(first, block.size());
      };
      take_raw(block, part(labels), part(times));
    });
    online_seconds_ += watch.seconds();
  }

  void flush_held_rows() {
    if (filter_.holds_rows()) {
      count_pending_as_taken();
      settle_held_rows(filter_, {.overdue = true}, stream_, context_);
    }
    stream_.flush();
  }

  /// Answers for the stream as it would be if the input ended here. Rows that wait for their
  /// scaling, or for later times, are given to a copy.
  [[nodiscard]] StreamResult result(const std::optional<WindowOptions>& window,
                                    const PeaksOptions& peaks) const {
    peaks.validate();
    const Context context{context_.ranks, context_.diagnostics.branch()};
    RowFilter filter = filter_;
    std::unique_ptr<ScaledStream> copy;
    if (!stream_.has_started() || filter.holds_rows()) {
      copy = stream_.copy();
      if (filter.holds_rows()) settle_held_rows(filter, {.ended = true}, *copy, context);
      copy->start();
    }
    if (auto reviewed = (copy ? *copy : stream_).reviewed()) copy = std::move(reviewed);
    const ScaledStream& stream = copy ? *copy : stream_;
    filter_.require_few_missing();
    const ClustererState record = record_of(stream, filter);
    if (const std::string warning = stream.warning(); !warning.empty()) {
      context.diagnostics.warn(
          (record.input.skipped_rows > 0 ? "not counting skipped rows, " : "") + warning);
    }
    const detail::ResultSource source{exec_, record, stream.stream(), peaks, context};
    StreamResult result =
        window ? detail::result_of_window(source, *window) : detail::result_of_stream(source);
    result.run.seconds.online = online_seconds_;
    result.run.seconds.total = online_seconds_ + result.run.seconds.macro;
    return result;
  }

 private:
  void require_width(const RawRows& rows) const {
    if (rows.size() > 0) detail::require_dims(rows.columns(), schema_.width());
  }

  /// Checks a call before any of its rows is taken. The first rows settle whether there are times.
  void admit(const RawRows& rows, std::span<const int> labels, std::span<const double> times) {
    const HostCommunicator& ranks = context_.ranks;
    const bool is_first = filter_.record().rows == 0 && !filter_.holds_rows();
    const bool timed = !schema_.time.name.empty() || (is_first && ranks.max_of(!times.empty()));
    detail::together(ranks, [&] {
      require_width(rows);
      if (!labels.empty()) detail::require_length("labels", labels.size(), rows.size());
      if (!times.empty()) detail::require_length("times", times.size(), rows.size());
      if (rows.size() > 0 && timed == times.empty()) {
        throw InvalidArgument("either every row of a stream has a time, or none has");
      }
      if (!labels.empty()) detail::require_class(std::ranges::max(labels));
    });
    if (timed && schema_.time.name.empty()) schema_.time.name = "time";
    if (schema_.label.empty() && ranks.max_of(!labels.empty())) schema_.label = "label";
  }

  /// Calls use(block, its first row). Ranks must all make the same calls, so theirs are not cut.
  template <class Use>
  void for_each_block(const RawRows& rows, const Use& use) const {
    if (!context_.ranks.alone()) return use(rows.size() > 0 ? rows : no_rows(), 0);
    const auto length =
        std::max<std::int64_t>(detail::block_rows(schema_.width()), stream_.buffer());
    for (std::int64_t first = 0; first < rows.size(); first += length) {
      use(rows.slice(first, std::min(length, rows.size() - first)), first);
    }
  }

  [[nodiscard]] RawRows no_rows() const { return {std::span<const double>(), schema_.width()}; }

  /// As a rule all rows are good, and stay on the device. Otherwise they are sorted out on the
  /// host.
  void take_raw(const RawRows& rows, std::span<const int> labels, std::span<const double> times) {
    const RawRows on_device = upload_(rows);
    // The rows are counted only once the stream has taken them, since it may refuse them.
    RowFilter filter = filter_;
    std::optional<std::string> failure;
    if (context_.ranks.min_of(detail::are_faultless(exec_, on_device, sphere())) &&
        filter.accept_all(rows.size(), times)) {
      stream_.take(on_device, labels, times);
    } else {
      const HostRows copy{detail::host_copy(exec_, rows),
                          {labels.begin(), labels.end()},
                          {times.begin(), times.end()}};
      failure = give(filter.apply(copy, {}, schema_.time, context_.diagnostics), stream_);
    }
    filter_ = std::move(filter);
    if (failure) throw DataError(*failure);
  }

  /// Gives the accepted rows to the stream, and returns the failure that ended them, if any.
  [[nodiscard]] std::optional<std::string> give(const RowFilter::Outcome& outcome,
                                                ScaledStream& stream) const {
    const HostRows& rows = outcome.accepted;
    stream.take({rows.values, schema_.width()}, rows.labels, rows.times);
    return outcome.failure;
  }

  void count_pending_as_taken() {
    const HostRows& held = filter_.held();
    const auto hashes = hash_rows(held.values, held.times, held.size(schema_.width()));
    for (TakenFile& file : files_) {
      const auto first = std::exchange(file.first_pending, 0);
      const auto rows = std::exchange(file.pending_rows, 0);
      if (rows == 0 || hashes.empty()) continue;
      file.print.append(Fingerprint::of(std::span(hashes).subspan(first, rows)));
      file.rows += rows;
    }
  }

  void settle_held_rows(RowFilter& filter, TimeGuard::Outlook outlook, ScaledStream& stream,
                        const Context& context) const {
    const auto failure = give(filter.apply({}, outlook, schema_.time, context.diagnostics), stream);
    if (failure) throw DataError(*failure);
  }

  /// Returns all of the state but that of the Stream.
  [[nodiscard]] ClustererState record_of(const ScaledStream& stream,
                                         const RowFilter& filter) const {
    ClustererState record = stream.record();
    record.schema = schema_;
    record.input = filter.record();
    record.files = files_;
    record.pending = filter.held();
    return record;
  }

  ExecutionSpace exec_;
  Context context_;
  Schema schema_;
  std::vector<TakenFile> files_;
  ScaledStream stream_;
  RowFilter filter_;
  detail::RowUploader upload_;
  double online_seconds_ = 0;
};

StreamClusterer::StreamClusterer(const ExecutionSpace& exec, Schema schema,
                                 const StreamClustererOptions& options, const Context& context)
    : StreamClusterer(exec, StreamSetup{std::move(schema), options}, context) {}

StreamClusterer::StreamClusterer(const ExecutionSpace& exec, const ClustererState& earlier,
                                 const StreamClustererOptions& options, const Context& context)
    : StreamClusterer(exec, StreamSetup{earlier.schema, options, earlier}, context) {}

StreamClusterer::StreamClusterer(const ExecutionSpace& exec, const StreamSetup& setup,
                                 const Context& context)
    : pipeline_(std::make_unique<Pipeline>(exec, setup, context)) {}

StreamClusterer::StreamClusterer(StreamClusterer&&) noexcept = default;
StreamClusterer& StreamClusterer::operator=(StreamClusterer&&) noexcept = default;
StreamClusterer::~StreamClusterer() = default;

void StreamClusterer::measure(const RawRows& rows) {
  if (pipeline_->needs_scaling()) pipeline_->measure_raw(rows);
}

void StreamClusterer::set_ranges(const RawRows& rows) {
  pipeline_->measure_raw(rows);
  pipeline_->fit_scaling(ScalingSource::ranges);
}

void StreamClusterer::update(const RawRows& rows, const RowTags& tags) {
  pipeline_->update(rows, tags);
}

void StreamClusterer::flush() { pipeline_->flush_held_rows(); }

StreamResult StreamClusterer::clusters(const PeaksOptions& peaks) const {
  return pipeline_->result(std::nullopt, peaks);
}

StreamResult StreamClusterer::window(const WindowOptions& window, const PeaksOptions& peaks) const {
  return pipeline_->result(window, peaks);
}

ClustererState StreamClusterer::state() const { return pipeline_->state(); }

RowSink& StreamClusterer::sink() { return *pipeline_; }

}  // namespace shoal
