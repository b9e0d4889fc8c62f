#include "results.hpp"

#include <shoal/density_peaks.hpp>
#include <shoal/detail/message.hpp>
#include <shoal/each_rank.hpp>
#include <shoal/quality.hpp>
#include <shoal/row_rules.hpp>
#include <shoal/runtime.hpp>
#include <shoal/spread.hpp>
#include <shoal/stopwatch.hpp>

#include "recent_clusters.hpp"
#include "score/strangest.hpp"
#include "track/lasting_ids.hpp"

namespace shoal::detail {
namespace {

StreamResult without_clusters(const ResultSource& source, StreamModel micro) {
  if (micro.size() == 0) {
    throw DataError(std::string("the input has no row that can be clustered") +
                    (source.record.schema.weight.empty() ? "" : ", or only rows of weight zero"));
  }
  const ClustererState& record = source.record;
  const Coverage all = {micro.clock.origin(), micro.clock.now(micro.counts.rows),
                        micro.counts.expired};
  StreamResult result = {record.schema.columns,
                         record.scaling,
                         record.stream_options,
                         source.peaks,
                         record.schema.classes,
                         std::move(micro),
                         {},
                         record.schema.time,
                         all};
  // A reader may know a label that only skipped rows had.
  name_classes(result.classes, result.micro.classes);
  result.classes.resize(result.micro.classes);
  const HostCommunicator& ranks = source.context.ranks;
  result.run.ranks = ranks.size();
  result.run.bytes_sent = ranks.max_of(ranks.bytes_sent());
  return result;
}

/// The offline phase can take much memory, so rank 0 runs it for all.
void find_clusters(const ResultSource& source, StreamResult& result) {
  const Stopwatch watch;
  const HostCommunicator& ranks = source.context.ranks;
  std::string warning;
  on_first_rank(ranks, [&] {
    Grouping found = group_micro_clusters(source.exec, result.micro, result.peaks_options);
    result.macro = std::move(found.clusters);
    result.peaks_options = found.options;
    warning = found.warning;
  });
  MacroClusters& macro = result.macro;
  ClusterTree& tree = macro.tree;
  adopt(ranks, 0, warning, result.peaks_options, macro.cutoff, macro.density, macro.distance,
        macro.cluster, macro.outlier, macro.centres, macro.reach, tree.divided, tree.evidence,
        tree.clusters, tree.automatic, tree.clear, tree.alternative);
  if (!warning.empty()) source.context.diagnostics.warn(warning);
  name_clusters(source.exec, source.record.memory, result);
  result.strangest = strangest_rows(source.exec, result.micro, result.scaling);
  result.history = source.record.memory.history;
  result.run.seconds.macro = watch.seconds();
}

/// A duration without its unit is easily far shorter than was meant.
void warn_of_short_durations(const ResultSource& source, const StreamModel& micro) {
  constexpr double few_rows = 40;
  const auto rows = static_cast<double>(micro.counts.rows);
  const double span = micro.clock.now(micro.counts.rows) - micro.clock.origin();
  for (const auto& [name, duration] :
       {std::pair("--half-life", source.record.stream_options.half_life),
        std::pair("--track-every", source.record.memory.track_every)}) {
    if (!duration || *duration * rows >= few_rows * span) continue;
    source.context.diagnostics.warn(std::string(name) +
                                    " spans under 40 rows on average, which are too few for "
                                    "reliable clusters; a longer time would have more");
  }
}

void describe_run(const ResultSource& source, StreamResult& result) {
  const ClustererState& record = source.record;
  RunRecord& run = result.run;
  if (!record.scaling_chosen && record.scaling.method != Normalization::none) {
    source.context.diagnostics.note(why_scaled(record.scaling, result.columns));
  }
  warn_of_short_durations(source, result.micro);
  result.missing = record.schema.missing;
  run.label = record.schema.label;
  run.weight = record.schema.weight;
  run.track_every = record.memory.track_every;
  run.skip_bad_rows = record.input.skip_bad_rows;
  if (!record.schema.time.name.empty()) run.max_lateness = record.input.guard.max_lateness;
  run.scaling_source = record.scaling_source;
  run.skipped_rows = record.input.skipped_rows + result.micro.counts.rejected;
  run.far_rows = record.far_rows;
  run.quality = measure_quality(result);
  run.classes_overflowed = record.input.classes_overflowed;
  if (run.classes_overflowed) {
    source.context.diagnostics.warn("purity and ARI cover only the rows with the first " +
                                    counted(std::ssize(result.classes), "distinct label"));
  }
  run.backend = backend_name();
  run.threads = host_threads();
  run.warnings = source.context.diagnostics.warnings();
}

/// The Stream knows times only as numbers, so its error is put into the stream's own terms.
Window window_of(const ResultSource& source, const WindowOptions& options) try {
  return source.stream.window(options);
} catch (const CoarseWindowError& error) {
  std::vector<std::string> spans;
  for (const auto& [from, to] : error.nearest()) {
    spans.push_back(source.record.schema.time.span_text(from, to));
  }
  throw CoarseWindowError(
      "the snapshots of that age cover over twice the window that was asked for; the nearest "
      "windows are " +
          listed(spans) +
          "; `shoal stream` keeps more with a higher --level, or a shorter --snapshot-every",
      error.nearest());
}

}  // namespace

Grouping group_micro_clusters(const ExecutionSpace& exec, const StreamModel& micro,
                              PeaksOptions options) {
  const MicroClusters micro_clusters = to_device(exec, micro);
  try {
    return {to_host(exec, density_peaks(exec, micro_clusters, options)), options};
  } catch (const DataError& error) {
    if (!options.clusters) throw;
    const int wanted = *std::exchange(options.clusters, std::nullopt);
    options.paper_rule = false;
    return {to_host(exec, density_peaks(exec, micro_clusters, options)), options,
            "--clusters " + std::to_string(wanted) + " cannot be met (" + error.what() +
                "), so the number of clusters was chosen automatically"};
  }
}

StreamResult result_of_stream(const ResultSource& source) {
  const ClustererState& record = source.record;
  const Diagnostics& diagnostics = source.context.diagnostics;
  StreamResult result = without_clusters(source, source.stream.model());
  find_clusters(source, result);
  result.recent = recent_clusters(source.exec, source.stream, result);
  warn_of_skipped(record.input.skipped_rows + result.micro.counts.rejected, record.input.rows,
                  diagnostics);
  if (record.far_rows > 0) {
    diagnostics.warn(counted(record.far_rows, "row") +
                     " lay far outside the range that the scaling took from the " +
                     std::string(name_of(record.scaling_source)) +
                     "; --force fits it afresh, and --ranges sets it");
  }
  describe_run(source, result);
  return result;
}

StreamResult result_of_window(const ResultSource& source, const WindowOptions& options) {
  const Diagnostics& diagnostics = source.context.diagnostics;
  const bool is_whole = !options.horizon && !options.at;
  StreamResult result;
  if (is_whole) {
    result = without_clusters(source, source.stream.model());
  } else {
    Window window = window_of(source, options);
    // Snapshots do not say which rows were absorbed, so a window has no such rate.
    window.clusters.counts.initial = window.points;
    result = without_clusters(source, std::move(window.clusters));
    result.coverage = {window.from, window.to, window.missing_points};
  }
  find_clusters(source, result);
  if (result.coverage.to - result.coverage.from > 2 * options.horizon.value_or(INFINITY)) {
    diagnostics.warn(
        "the window is over twice the horizon, since it starts at a snapshot; `shoal stream` takes "
        "more with a shorter --snapshot-every");
  }
  if (const double lag = source.record.input.guard.greatest_lag;
      lag > options.horizon.value_or(INFINITY)) {
    diagnostics.warn("rows came up to " + result.time.duration_text(lag) +
                     " late, and a window holds them by their arrival; `shoal stream "
                     "--sort-by-time` puts them in order");
  }
  if (!is_whole && result.coverage.missing_points > 0) {
    diagnostics.warn("the window lacks " + counted(result.coverage.missing_points, "row") +
                     " of light micro-clusters that expired");
  }
  result.run.horizon = options.horizon;
  result.run.at = options.at;
  describe_run(source, result);
  return result;
}

}  // namespace shoal::detail
