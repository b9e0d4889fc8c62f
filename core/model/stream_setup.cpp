#include <algorithm>
#include <shoal/errors.hpp>
#include <shoal/labels.hpp>
#include <shoal/limits.hpp>
#include <shoal/stream_setup.hpp>
#include <shoal/text.hpp>

namespace shoal {
namespace {

/// Calls visit(name, given value, value in force) for each option of the online phase.
void pair_options(auto& given, StreamOptions& options, auto visit) {
  visit("--micro-clusters", given.micro_clusters, options.micro_clusters);
  visit("--buffer", given.buffer, options.buffer);
  visit("--expanding-factor", given.expanding_factor, options.expanding_factor);
  visit("--merging-factor", given.merging_factor, options.merging_factor);
  visit("--expire-after", given.expire_after, options.expire_after);
  visit("--seed", given.seed, options.seed);
  visit("--alpha", given.alpha, options.snapshots->alpha);
  visit("--level", given.level, options.snapshots->level);
  visit("--snapshot-every", given.snapshot_every, options.snapshots->interval);
}

std::string text_of(std::integral auto value) { return std::to_string(value); }
std::string text_of(std::optional<double> value) { return value ? TimeColumn().text(*value) : ""; }

}  // namespace

void fail_to_change(const std::string& what, const std::string& earlier) {
  throw InvalidArgument("--resume cannot change " + what + ": the stream has " +
                        (earlier.empty() ? "none" : printable(earlier)));
}

StreamOptions StreamClustererOptions::for_new_stream(int ranks) const {
  StreamOptions options{.snapshots = SnapshotOptions{}, .half_life = half_life};
  // Every rank repeats the merges of a step, so a step must bring each of them many rows.
  if (ranks > 1) {
    options.buffer = static_cast<int>(std::min<std::int64_t>(ranks * rows_of_a_rank, max_buffer));
  }
  pair_options(*this, options, [](const char* /*name*/, const auto& given, auto& option) {
    if (given) option = *given;
  });
  options.validate();
  if (!(max_lateness.value_or(0) >= 0)) throw InvalidArgument("--max-lateness cannot be negative");
  if (const double period = track_every.value_or(1); !(period > 0) || std::isinf(period)) {
    throw InvalidArgument("--track-every must be above 0");
  }
  AssignOptions{.alarm_rate = alarm_rate}.validate();
  live_peaks.validate();
  return options;
}

StreamClustererOptions options_in_force(StreamOptions online, const Scaling& scaling) {
  StreamClustererOptions options{
      .normalize = scaling.method, .metric = scaling.metric(), .half_life = online.half_life};
  if (!online.snapshots) online.snapshots.emplace();
  pair_options(options, online,
               [](const char* /*name*/, auto& given, const auto& option) { given = option; });
  return options;
}

StreamClustererOptions ClustererState::options() const {
  StreamClustererOptions same = options_in_force(stream_options, scaling);
  if (!scaling_chosen) same.normalize.reset();
  if (input.guard.max_lateness > 0) same.max_lateness = input.guard.max_lateness;
  same.skip_bad_rows = input.skip_bad_rows;
  same.track_every = memory.track_every;
  same.live_peaks = live_peaks;
  return same;
}

void ClustererState::validate() const {
  scaling.validate();
  stream_options.validate();
  const StreamModel& model = stream.model;
  if (!stream_options.snapshots || schema.width() != scaling.columns() ||
      model.dims != scaling.dims() || std::ssize(schema.classes) < model.classes) {
    throw DataError("its columns, scaling, classes and options do not fit its micro-clusters");
  }
  memory.validate(model.dims);
  live_peaks.validate();
  const std::int64_t rows = pending.size(schema.row_width());
  const auto is_per_row = [&](const auto& all) { return all.empty() || std::ssize(all) == rows; };
  const auto is_held = [&](const TakenFile& file) {
    return file.first_pending >= 0 && file.pending_rows >= 0 && file.print.rows >= 0 &&
           file.pending_rows <= rows - file.first_pending;
  };
  const auto is_column = [&](const FarValue& far) {
    return far.column >= 0 && far.column < schema.width();
  };
  if (std::ssize(pending.values) != rows * schema.row_width() || !is_per_row(pending.labels) ||
      !is_per_row(pending.times) || !std::ranges::all_of(files, is_held) ||
      !std::ranges::all_of(far_values, is_column)) {
    throw DataError("its pending rows do not fit its columns and files");
  }
}

StreamOptions StreamSetup::stream_options(int ranks) const {
  const StreamOptions fresh = options.for_new_stream(ranks);
  if (!earlier) return fresh;
  earlier->validate();
  StreamOptions kept = earlier->stream_options;
  pair_options(options, kept, [](const char* name, const auto& given, const auto& option) {
    if (given && given != option) fail_to_change(name, text_of(option));
  });
  if (options.half_life) kept.half_life = options.half_life;
  return kept;
}

Scaling StreamSetup::geometry(const Diagnostics& diagnostics) const {
  if (options.metric && !suits_streams(*options.metric)) {
    throw InvalidArgument("the metric of a stream must be euclidean, cosine or haversine");
  }
  if (earlier && !options.metric) return earlier->scaling.without_scales();
  if (schema.width() == 0) throw InvalidArgument("a stream needs at least one column");
  Scaling found =
      Scaling::unscaled(schema.width(), find_sphere(schema.columns, options.metric, diagnostics));
  found.unit_length = options.metric == MetricKind::cosine;
  if (earlier && found != earlier->scaling.without_scales()) {
    fail_to_change("--metric", std::string(name_of(earlier->scaling.metric())));
  }
  return found;
}

Normalization StreamSetup::normalization() const {
  if (!earlier) return normalization_for(options.metric, options.normalize);
  if (earlier->scaling.unit_length) return normalization_for(MetricKind::cosine, options.normalize);
  const Normalization applied = earlier->scaling.method;
  const Normalization kept = earlier->scaling_chosen ? applied : Normalization::automatic;
  // The automatic choice may be fixed at what it has come to.
  if (options.normalize && options.normalize != kept && options.normalize != applied) {
    fail_to_change("--normalize", std::string(name_of(kept)));
  }
  return options.normalize.value_or(kept);
}

InputRecord StreamSetup::input() const {
  InputRecord record = earlier ? earlier->input : InputRecord{};
  record.failed_attempt = 0;
  record.skip_bad_rows = record.skip_bad_rows || options.skip_bad_rows;
  record.guard.max_lateness = options.max_lateness.value_or(record.guard.max_lateness);
  return record;
}

ClusterMemory StreamSetup::memory() const {
  ClusterMemory memory = earlier ? earlier->memory : ClusterMemory{};
  if (options.track_every && options.track_every != memory.track_every) {
    memory.track_every = options.track_every;
    memory.sample.end.reset();
  }
  return memory;
}

}  // namespace shoal
