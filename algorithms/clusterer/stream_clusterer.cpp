#include <shoal/detail/checks.hpp>
#include <shoal/detail/message.hpp>
#include <shoal/stopwatch.hpp>
#include <shoal/stream_clusterer.hpp>

#include "results.hpp"
#include "row_filter.hpp"
#include "scaled_stream.hpp"
#include "track/lasting_ids.hpp"
#include "tracker.hpp"
#include "watcher.hpp"

namespace shoal {

using detail::RowFilter;
using detail::ScaledStream;
using detail::TaggedRows;

/// Rows from memory go through the filter, and then by the tracker to the stream. Those from a
/// source in io/ have been filtered there.
class StreamClusterer::Pipeline final : public RowSink {
 public:
  Pipeline(const ExecutionSpace& exec, const StreamSetup& setup, const Context& context)
      : exec_(exec),
        context_(context),
        schema_(setup.earlier ? setup.earlier->schema : setup.schema),
        files_(setup.earlier ? setup.earlier->files : std::vector<TakenFile>()),
        stream_(exec, setup, context),
        filter_(context.ranks, schema_.row_width(), stream_.rules(), setup.input(),
                setup.earlier ? setup.earlier->pending : HostRows{}),
        tracker_(exec, context.ranks, setup),
        options_(setup.options),
        upload_(exec),
        weights_(exec) {}

  void require_setup(const StreamSetup& setup) const override {
    const Schema& schema = setup.earlier ? setup.earlier->schema : setup.schema;
    if (schema_.columns != schema.columns || schema_.time.name != schema.time.name ||
        filter_.record().rows != setup.input().rows ||
        filter_.holds_rows() != (setup.earlier && !setup.earlier->pending.values.empty()) ||
        schema_.weight != schema.weight || !stream_.follows(setup)) {
      throw InvalidArgument(
          "a run needs a clusterer that was made from its setup(), and has taken no rows since");
    }
  }

  [[nodiscard]] RowRules rules() const override { return stream_.rules(); }
  [[nodiscard]] bool needs_scaling() const override { return stream_.needs_scaling(); }
  void measure(std::span<const double> values, int columns) override {
    stream_.measure({values, columns});
  }
  void fit_scaling(ScalingSource source) override { stream_.fit_scaling(source); }
  void flush() override {
    stream_.flush();
    if (watcher_) watcher_->expire();
  }
  void observe(Observer observer) override { stream_.observe(std::move(observer)); }

  void observe_periods(std::function<void(const Period&)> observer) override {
    tracker_.observe(std::move(observer));
  }

  void take(const FilteredRows& rows) override { tracker_.give(tagged(rows), stream_); }

  [[nodiscard]] Labels watch(const FilteredRows& rows) override {
    Labels labels;
    TaggedRows all = tagged(rows);
    all.rows = upload_(all.rows);
    watch(all, true, labels, [&](const TaggedRows& part) { tracker_.give(part, stream_); });
    return labels;
  }

  void keep_ids(const StreamResult& result) {
    result.validate();
    if (result.columns != schema_.columns)
      throw InvalidArgument("that result is not of this stream");
    tracker_.memory().remember(result);
  }

  void keep_present_ids() override {
    StreamResult now = stream_.present_model();
    if (now.micro.size() == 0) return;
    now.macro = detail::group_micro_clusters(exec_, now.micro, options_.live_peaks).clusters;
    detail::name_clusters(exec_, tracker_.memory(), now);
    tracker_.memory().remember(now);
  }

  void record_position(const SourcePosition& position) override {
    filter_ =
        RowFilter(context_.ranks, schema_.row_width(), rules(), position.input, position.pending);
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
  void measure_raw(const RawRows& rows, const RawColumn<double>& given_weights) {
    std::vector<double> spare;
    std::span<const double> weights = given_weights.on_host(exec_, spare);
    const RowRules rules(stream_.geometry(), !weights.empty());
    detail::together(context_.ranks, [&] { require_shapes(rows, weights); });
    for_each_block({rows}, weights, rules.weighted, nullptr, [&](const TaggedRows& block) {
      if (detail::are_faultless(exec_, block.rows, rules)) return stream_.measure(block.rows);
      std::vector<double> values = detail::host_copy(exec_, block.rows);
      drop_faulty_rows(values, block.rows.columns(), rules);
      measure(values, block.rows.columns());
    });
  }

  /// Watches the rows too, unless `watched` is null.
  void update(const RawRows& rows, const RowTags& tags, const std::atomic<bool>* stop,
              Labels* watched) {
    const Stopwatch clock;
    std::vector<int> spare_labels;
    std::array<std::vector<double>, 2> spare;
    const TaggedRows all{rows, tags.labels.on_host(exec_, spare_labels),
                         tags.times.on_host(exec_, spare[0])};
    const std::span<const double> weights = tags.weights.on_host(exec_, spare[1]);
    if (context_.ranks.sum_of(rows.size()) == 0) return;
    admit(all, weights);
    // Pending rows that came from a file will now be judged here, so it need not give them again.
    if (filter_.holds_rows()) count_pending_as_taken();
    for_each_block(all, weights, !schema_.weight.empty(), stop, [&](const TaggedRows& block) {
      if (watched == nullptr) return take_raw(block);
      watch(block, false, *watched, [&](const TaggedRows& part) { take_raw(part); });
    });
    online_seconds_ += clock.seconds();
  }

  void flush_held_rows() {
    if (filter_.holds_rows()) {
      count_pending_as_taken();
      give(filter_.apply({}, {.overdue = true}, schema_.time, context_.diagnostics));
    }
    flush();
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
      if (filter.holds_rows()) {
        const auto [rows, failure] =
            filter.apply({}, {.ended = true}, schema_.time, context.diagnostics);
        copy->take(tagged({rows.values, rows.labels, rows.times}));
        if (failure) throw DataError(*failure);
      }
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
  [[nodiscard]] TaggedRows tagged(const FilteredRows& rows) const {
    return {{rows.values, schema_.row_width()}, rows.labels, rows.times};
  }

  void require_shapes(const RawRows& rows, std::span<const double> weights) const {
    if (rows.size() > 0) detail::require_dims(rows.columns(), schema_.width());
    if (!weights.empty()) detail::require_length("weights", weights.size(), rows.size());
  }

  /// Checks a call before any of its rows is taken. The first rows settle whether there are times
  /// and weights.
  void admit(const TaggedRows& all, std::span<const double> weights) {
    const HostCommunicator& ranks = context_.ranks;
    const bool is_first = filter_.record().rows == 0 && !filter_.holds_rows();
    const bool timed = !schema_.time.name.empty() || (is_first && ranks.max_of(!all.times.empty()));
    const bool weighted = !schema_.weight.empty() || (is_first && ranks.max_of(!weights.empty()));
    detail::together(ranks, [&] {
      require_shapes(all.rows, weights);
      if (!all.labels.empty()) detail::require_length("labels", all.labels.size(), all.size());
      if (!all.times.empty()) detail::require_length("times", all.times.size(), all.size());
      if (all.size() > 0 && timed == all.times.empty()) {
        throw InvalidArgument("either every row of a stream has a time, or none has");
      }
      if (!weighted && !weights.empty()) {
        throw InvalidArgument(
            "the first rows had no weights; give them some, or name Schema::weight");
      }
      if (!all.labels.empty()) detail::require_class(std::ranges::max(all.labels));
    });
    if (timed && schema_.time.name.empty()) schema_.time.name = "time";
    if (schema_.label.empty() && ranks.max_of(!all.labels.empty())) schema_.label = "label";
    if (!weighted || !schema_.weight.empty()) return;
    schema_.weight = "weight";
    stream_.expect_weights();
    filter_ = RowFilter(ranks, schema_.row_width(), rules(), filter_.record(), {});
  }

  /// Calls use(block) with rows on the device, which end with their weights if they are `weighted`.
  /// Ranks must all make the same calls, so theirs are not cut.
  template <class Use>
  void for_each_block(TaggedRows rows, std::span<const double> weights, bool weighted,
                      const std::atomic<bool>* stop, const Use& use) {
    if (rows.size() == 0) rows.rows = {std::span<const double>(), schema_.width()};
    const std::vector<double> ones(weighted && weights.empty() ? rows.size() : 0, 1);
    if (weights.empty()) weights = ones;
    const auto length =
        std::max<std::int64_t>(detail::block_rows(schema_.width()), stream_.buffer());
    do {
      TaggedRows block =
          rows.take_first(context_.ranks.alone() ? std::min(length, rows.size()) : rows.size());
      if (weighted) {
        block.rows = weights_.appended(
            block.rows, std::exchange(weights, weights.subspan(block.size())).first(block.size()));
      }
      block.rows = upload_(block.rows);
      use(block);
    } while (rows.size() > 0 && (stop == nullptr || !*stop));
  }

  /// Labels rows a part at a time, and has take(part) give each to the stream. It appends the
  /// labels of this rank's rows, or those `of_all_ranks`.
  template <class Take>
  void watch(TaggedRows rows, bool of_all_ranks, Labels& labels, const Take& take) {
    if (!watcher_) watcher_.emplace(exec_, context_.ranks, options_);
    for (auto share = context_.ranks.share(rows.size()); share.total > 0;
         share = context_.ranks.share(rows.size())) {
      const std::int64_t count =
          std::min(watcher_->prepare(stream_, tracker_.memory()), share.total);
      const TaggedRows part =
          rows.take_first(std::clamp<std::int64_t>(count - share.first, 0, share.count));
      const Labels found = watcher_->label(part.rows.columns(0, schema_.width()));
      const auto append = [&](auto& to, const auto& from) {
        const auto first = from.begin() + (of_all_ranks ? 0 : std::min(share.first, count));
        to.insert(to.end(), first, first + (of_all_ranks ? count : part.size()));
      };
      append(labels.cluster, found.cluster);
      append(labels.outlier, found.outlier);
      append(labels.score, found.score);
      take(part);
    }
  }

  /// As a rule all rows are good, and stay on the device. Otherwise they are sorted out on the
  /// host.
  void take_raw(const TaggedRows& all) {
    const auto& [rows, labels, times] = all;
    // The rows are counted only once the stream has taken them, since it may refuse them.
    RowFilter filter = filter_;
    if (context_.ranks.min_of(detail::are_faultless(exec_, rows, rules())) &&
        filter.accept_all(rows.size(), times)) {
      tracker_.give(all, stream_);
      filter_ = std::move(filter);
    } else {
      const HostRows copy{detail::host_copy(exec_, rows),
                          {labels.begin(), labels.end()},
                          {times.begin(), times.end()}};
      give(filter_.apply(copy, {}, schema_.time, context_.diagnostics));
    }
  }

  /// Gives the accepted rows to the stream, and then throws the failure that ended them, if any.
  void give(const RowFilter::Outcome& outcome) {
    take({outcome.accepted.values, outcome.accepted.labels, outcome.accepted.times});
    if (outcome.failure) throw DataError(*outcome.failure);
  }

  void count_pending_as_taken() {
    const HostRows& held = filter_.held();
    const auto hashes = hash_rows(held.values, held.times, held.size(schema_.row_width()));
    for (TakenFile& file : files_) {
      const auto first = std::exchange(file.first_pending, 0);
      const auto rows = std::exchange(file.pending_rows, 0);
      if (rows == 0 || hashes.empty()) continue;
      file.print.append(Fingerprint::of(std::span(hashes).subspan(first, rows)));
      file.rows += rows;
    }
  }

  /// Returns all of the state but that of the Stream.
  [[nodiscard]] ClustererState record_of(const ScaledStream& stream,
                                         const RowFilter& filter) const {
    ClustererState record = stream.record();
    record.schema = schema_;
    record.input = filter.record();
    record.files = files_;
    record.pending = filter.held();
    record.live_peaks = options_.live_peaks;
    record.memory = tracker_.memory();
    return record;
  }

  ExecutionSpace exec_;
  Context context_;
  Schema schema_;
  std::vector<TakenFile> files_;
  ScaledStream stream_;
  RowFilter filter_;
  detail::Tracker tracker_;
  StreamClustererOptions options_;
  std::optional<detail::Watcher> watcher_;
  detail::RowUploader upload_;
  detail::WeightColumn weights_;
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

void StreamClusterer::measure(const RawRows& rows, const RawColumn<double>& weights) {
  if (pipeline_->needs_scaling()) pipeline_->measure_raw(rows, weights);
}

void StreamClusterer::set_ranges(const RawRows& rows) {
  pipeline_->measure_raw(rows, {});
  pipeline_->fit_scaling(ScalingSource::ranges);
}

void StreamClusterer::update(const RawRows& rows, const RowTags& tags,
                             const std::atomic<bool>* stop) {
  pipeline_->update(rows, tags, stop, nullptr);
}

Labels StreamClusterer::watch(const RawRows& rows, const RowTags& tags,
                              const std::atomic<bool>* stop) {
  Labels labels;
  pipeline_->update(rows, tags, stop, &labels);
  return labels;
}

void StreamClusterer::observe_periods(std::function<void(const Period&)> observer) {
  pipeline_->observe_periods(std::move(observer));
}

void StreamClusterer::keep_ids(const StreamResult& result) { pipeline_->keep_ids(result); }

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
