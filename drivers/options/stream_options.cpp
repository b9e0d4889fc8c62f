#include "options/stream_options.hpp"

#include <algorithm>

#include "process/job.hpp"

namespace shoal::cli {
namespace {

constexpr const char* introduction = R"(usage: shoal stream INPUT... -o DIR [options]

Sums up the rows in micro-clusters, in one pass, and groups those into clusters of any shape.
An INPUT is delimited text, ARFF, .npy, HDF5, NetCDF-4 or MATLAB 7.3, as in file.h5:/dataset, or -
for stdin. Text and .npy may be gzipped.)";

void add_data_options(CommandLine& line, StreamCall& call) {
  io::ReadOptions& read = call.run.read;
  StreamClustererOptions& stream = call.clusterer;
  line.section("Data");
  line.option("output,o", "DIR", call.run.folder, "the folder for the result");
  line.option("columns", "LIST", read.columns,
              "names, numbers from 1 and ranges, such as 1,5-8,depth (default: the numeric ones)");
  line.option("label", "COL", read.label, "a column of classes, for purity and ARI");
  line.option("weight", "COL", read.weight, "a column that says how many rows each stands for");
  line.choice("normalize", stream.normalize,
              "auto (the default: robust if the units differ), none, robust, minmax or zscore");
  line.option("ranges", "FILE", call.run.ranges,
              "fit the scaling to this table, such as a row of lows and a row of highs");
  line.choice("metric", stream.metric,
              "euclidean, cosine, or haversine (the default for latitude and longitude)",
              suits_streams);
}

void add_online_options(CommandLine& line, StreamCall& call) {
  StreamClustererOptions& stream = call.clusterer;
  line.section("Micro-clusters");
  line.option("micro-clusters", "Q", stream.micro_clusters, "the most that are kept",
              StreamOptions{}.micro_clusters);
  line.option("buffer", "B", stream.buffer,
              "rows in one step; under MPI, 16384 for each rank unless given",
              StreamOptions{}.buffer);
  line.option("expanding-factor", "F", stream.expanding_factor,
              "absorb rows within this many RMS deviations", StreamOptions{}.expanding_factor);
  line.option("merging-factor", "F", stream.merging_factor,
              "merge two within this many times the sum of their radii",
              StreamOptions{}.merging_factor);
}

void add_time_options(CommandLine& line, StreamCall& call) {
  io::ReadOptions& read = call.run.read;
  StreamClustererOptions& stream = call.clusterer;
  line.section("Time (T is in rows, in the units of --time, or with dates such as 90m, 12h, 7d)");
  line.option("time", "COL", read.time,
              "a column of numbers or dates, or DATE,TIME, oldest first (default: the row number)");
  line.option("time-format", "FORMAT", read.time_format,
              "how the dates are written, such as %d/%m/%Y (default: from the first rows)");
  line.flag("sort-by-time", read.sort_by_time, "put the rows in order of time first, in memory");
  line.flag("merge-by-time", call.run.merge_by_time,
            "the files cover the same times, side by side (default: they follow each other)");
  line.option("max-lateness", "T", call.max_lateness,
              "how far a time may lie behind the newest so far (default 0)");
  line.option("half-life", "T", call.half_life,
              "weights halve in this time, so the clusters are those of now (default: never)");
  line.option("track-every", "T", call.track_every,
              "follow the clusters of each such period, in events.csv and tracks.csv");
  line.option("expire-after", "T", call.expire_after,
              "drop a micro-cluster that has taken no row for this long (default: never)");
  line.option("snapshot-every", "T", call.snapshot_every,
              "the time between snapshots (default: it grows with the stream)");
  line.option("alpha", "A", stream.alpha, "each order of the pyramid is A times coarser",
              SnapshotOptions{}.alpha);
  line.option("level", "L", stream.level, "each order keeps A^L + 1 snapshots",
              SnapshotOptions{}.level);
}

/// Ranks may be given files of their own, but no other options of their own.
void require_same_options(Arguments arguments, const Arguments& inputs) {
  std::erase_if(arguments, [&](const std::string& word) {
    return word.starts_with("--kokkos-") || std::ranges::count(inputs, word) > 0;
  });
  require_same_call(arguments);
}

}  // namespace

void add_peaks_options(CommandLine& line, PeaksOptions& peaks) {
  line.section("Clusters (chosen automatically unless a count or a threshold is given)");
  line.option("clusters", "K", peaks.clusters, "the number of clusters");
  line.option("resolution", "R", peaks.resolution,
              "above 1 for more and finer clusters, below 1 for fewer and coarser");
  line.flag("paper-rule", peaks.paper_rule,
            "take the K centres with the most density x distance, and flag the halo");
  line.option("min-density", "R", peaks.min_density, "the least density of a centre");
  line.option("min-distance", "P", peaks.min_distance,
              "the least distance from a centre to a denser micro-cluster");
  line.option("cutoff", "D", peaks.cutoff,
              "the width of the density kernel (default: from the data)");
}

std::optional<StreamCall> parse_stream(const Arguments& arguments) {
  StreamCall call;
  bool resume = false;
  std::optional<io::Overlap> overlap;
  std::optional<Duration> checkpoint_every;
  CommandLine line(introduction,
                   "shoal stream log.csv.gz --columns 2-9,bytes --normalize zscore -o result");
  add_data_options(line, call);
  add_online_options(line, call);
  add_time_options(line, call);
  line.section("Long runs");
  line.flag("resume", resume, "carry on from the checkpoint in DIR, with the rows that it lacks");
  line.choice("overlap", overlap,
              "skip or take the taken rows of an input that has changed (default: refuse)");
  line.option("checkpoint-every", "S", checkpoint_every,
              "seconds between checkpoints (default: from 1 to 60, as the run ages)");
  line.section("Each row as it arrives");
  line.flag("watch", call.run.watch,
            "print row,cluster,score,outlier on stdout; a higher score is stranger");
  line.option("alarm-rate", "R", call.clusterer.alarm_rate,
              "flag about this share of ordinary rows");
  line.option("keep", "LIST", call.run.read.keep,
              "columns to copy to those lines, such as an id or a time");
  line.flag("print-rows", call.run.print_rows,
            "print row,micro_cluster,absorbed on stdout instead");
  add_peaks_options(line, call.clusterer.live_peaks);
  add_text_options(line, call.run.read);
  if (!parse_with_common(line, arguments, call.common)) return {};

  call.run.inputs = line.operands();
  if (call.run.inputs.empty()) throw InvalidArgument("name an input file, or - for stdin");
  require_folder(call.run.folder);
  require_same_options(arguments, call.run.inputs);
  call.clusterer.live_peaks.validate();
  if (line.was_given("alarm-rate") && !call.run.watch)
    throw InvalidArgument("--alarm-rate needs --watch");
  if (resume && call.common.force) {
    throw InvalidArgument("--resume carries on, and --force starts afresh: give one of them");
  }
  if (resume) call.run.existing = io::Existing::resume;
  if (call.common.force) call.run.existing = io::Existing::replace;
  call.run.overlap = overlap.value_or(call.run.overlap);
  call.run.read = with_common(call.run.read, call.common);
  call.run.checkpoint_every = value_of(checkpoint_every);
  if (line.was_given("seed")) call.clusterer.seed = call.common.seed;
  using Options = StreamClustererOptions;
  for (const auto& [given, option] : {std::pair(call.max_lateness, &Options::max_lateness),
                                      std::pair(call.expire_after, &Options::expire_after),
                                      std::pair(call.snapshot_every, &Options::snapshot_every),
                                      std::pair(call.half_life, &Options::half_life),
                                      std::pair(call.track_every, &Options::track_every)}) {
    call.clusterer.*option = value_of(given);
    if (given && !given->has_unit) call.run.plain_durations.push_back(option);
  }
  return call;
}

void StreamCall::check_against(const StreamSetup& setup) const {
  check_unit("--max-lateness", max_lateness, setup.schema.time);
  check_unit("--expire-after", expire_after, setup.schema.time);
  check_unit("--snapshot-every", snapshot_every, setup.schema.time);
  check_unit("--half-life", half_life, setup.schema.time);
  check_unit("--track-every", track_every, setup.schema.time);
  const int most = setup.stream_options(job_ranks().size()).micro_clusters;
  if (clusterer.live_peaks.clusters.value_or(1) > most) {
    throw InvalidArgument("--clusters cannot be above --micro-clusters, which is " + grouped(most));
  }
}

}  // namespace shoal::cli
