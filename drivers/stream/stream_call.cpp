#include "stream/stream_call.hpp"

#include <algorithm>
#include <map>
#include <shoal/errors.hpp>
#include <shoal/limits.hpp>
#include <shoal/row_order.hpp>

#include <shoal/io/messages.hpp>
#include "io/results/model_options.hpp"
#include "job/each_rank.hpp"
#include "support/interrupts.hpp"

namespace shoal::cli {
namespace {

constexpr const char* introduction = R"(usage: shoal stream INPUT... -o DIR [options]

Sums up the rows in micro-clusters, in one pass, and groups those into clusters of any shape.
An INPUT is delimited text, ARFF, .npy or file.h5:/dataset, or - for stdin; it may be gzipped.)";

[[noreturn]] void fail_mismatch(const std::string& what, const std::string& earlier) {
  throw InvalidArgument("--resume cannot change " + what + ": the stream has " +
                        (earlier.empty() ? "none" : printable(earlier)));
}

std::string text_of(std::integral auto value) { return std::to_string(value); }
std::string text_of(std::optional<double> value) {
  return value ? io::TimeColumn().text(*value) : "";
}

/// By their names on the command line.
std::map<std::string, std::string> texts_of(const StreamOptions& options) {
  std::map<std::string, std::string> texts;
  io::for_each_stream_option(options, [&](std::string name, const auto& value) {
    std::ranges::replace(name, '_', '-');
    texts[name] = text_of(value);
  });
  return texts;
}

/// Every rank repeats the merges of a step, so a step must bring each one many rows.
int shared_buffer(int ranks) {
  return static_cast<int>(std::min<std::int64_t>(ranks * rows_of_a_rank, max_buffer));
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

StreamCall::StreamCall()
    : line_(introduction,
            "shoal stream log.csv.gz --columns 2-9,bytes --normalize zscore -o result") {
  StreamOptions& stream = job.stream;
  SnapshotOptions& pyramid = stream.snapshots.emplace();
  line_.section("Data");
  line_.option("output,o", "DIR", output, "the folder for the result");
  line_.option("columns", "LIST", read.columns,
               "names, numbers from 1 and ranges, such as 1,5-8,depth (default: the numeric ones)");
  line_.option("label", "COL", read.label, "a column of classes, for purity and ARI");
  line_.choice("normalize", normalization_names, job.normalize,
               "none, minmax or zscore (default: none, unless one column dominates)");
  line_.option("ranges", "FILE", job.ranges,
               "fit the scaling to this table, such as a row of lows and a row of highs");
  line_.choice("metric", metric_names, metric_,
               "euclidean, or haversine (the default for columns named latitude and longitude)");
  line_.section("Micro-clusters");
  line_.option("micro-clusters", "Q", stream.micro_clusters, "the most that are kept");
  line_.option("buffer", "B", stream.buffer,
               "rows in one step; under MPI, 16384 for each rank unless given");
  line_.option("expanding-factor", "F", stream.expanding_factor,
               "absorb rows within this many RMS deviations");
  line_.option("merging-factor", "F", stream.merging_factor,
               "merge two within this many times the sum of their radii");
  line_.section("Time (T is in rows, in the units of --time, or with dates such as 90m, 12h, 7d)");
  line_.option("time", "COL", read.time,
               "a column of numbers or ISO 8601 dates, oldest first (default: the row number)");
  line_.flag("merge-by-time", merge_by_time_,
             "the files cover the same times, side by side (default: they follow each other)");
  line_.option("max-lateness", "T", max_lateness_,
               "how far a time may lie behind the newest so far (default 0)");
  line_.option("expire-after", "T", expire_after_,
               "drop a micro-cluster that has taken no row for this long (default: never)");
  line_.option("snapshot-every", "T", snapshot_every_,
               "the time between snapshots (default: it grows with the stream)");
  line_.option("alpha", "A", pyramid.alpha, "each order of the pyramid is A times coarser");
  line_.option("level", "L", pyramid.level, "each order keeps A^L + 1 snapshots");
  line_.section("Long runs");
  line_.flag("resume", resume, "carry on from the checkpoint in DIR, with the rows that it lacks");
  line_.option("checkpoint-every", "S", checkpoint_every,
               "seconds between checkpoints (default: from 1 to 60, as the run ages)");
  line_.flag("print-rows", job.print_rows,
             "print row,micro_cluster,absorbed on stdout for each row as it arrives");
  add_peaks_options(line_, job.peaks);
  add_text_options(line_, read);
}

bool StreamCall::parse(const Arguments& arguments) {
  if (!parse_with_common(line_, arguments, common)) return false;
  inputs = line_.operands();
  if (inputs.empty()) throw InvalidArgument("name an input file, or - for stdin");
  if (output.empty() || output == "-") {
    throw InvalidArgument("name a folder for the result with -o DIR");
  }
  Arguments options = arguments;
  std::erase_if(options, [&](const std::string& word) {
    return word.starts_with("--kokkos-") || std::ranges::count(inputs, word) > 0;
  });
  require_same_call(options);
  if (!job_ranks().alone() && !line_.was_given("buffer")) {
    job.stream.buffer = shared_buffer(job_ranks().size());
  }
  job.stream.seed = common.seed;
  job.stream.validate();
  job.peaks.validate();
  if (!job.ranges.empty() && job.normalize == Normalization::none) {
    throw InvalidArgument("--ranges sets a scaling, and --normalize none asks for none");
  }
  if (resume && common.force) {
    throw InvalidArgument("--resume carries on, and --force starts afresh: give one of them");
  }
  read = with_common(read, common);
  read.interrupted = &interrupted;
  read.patience = std::chrono::milliseconds(50);
  return true;
}

void StreamCall::read_like(const io::Checkpoint& earlier) {
  const auto inherit = [](const char* option, std::string& column, const std::string& before) {
    if (!column.empty() && column != before) fail_mismatch(option, before);
    column = before;
  };
  inherit("--label", read.label, earlier.label);
  inherit("--time", read.time, earlier.time.name);
  read.model_columns = earlier.columns;
  read.known_classes = earlier.classes;
  read.skip_bad_rows = read.skip_bad_rows || earlier.skip_bad_rows;
  if (!line_.was_given("buffer")) job.stream.buffer = earlier.stream_options.buffer;
}

StreamInput::Plan StreamCall::input_plan() const {
  return {merge_by_time_, job.print_rows, job.stream.buffer};
}

io::Checkpoint StreamCall::settle(const StreamInput& input, std::optional<io::Checkpoint> earlier,
                                  Console& console) {
  const io::TimeColumn time = {read.time, input.has_dates()};
  if (max_lateness_ && time.name.empty()) throw InvalidArgument("--max-lateness needs --time");
  job.stream.expire_after = length_of("--expire-after", expire_after_, time);
  job.stream.snapshots->interval = length_of("--snapshot-every", snapshot_every_, time);
  job.stream.validate();
  const std::vector<io::Column>& columns = input.columns();
  job.sphere =
      earlier && !metric_ ? earlier->scaling.sphere : find_sphere(columns, metric_, console);
  job.resumes = earlier.has_value();
  if (earlier) {
    require_same_columns(*earlier, input);
    require_same_method(*earlier);
    job.stream = earlier->stream_options;
  }
  if (job.peaks.clusters.value_or(1) > job.stream.micro_clusters) {
    throw InvalidArgument("--clusters cannot be above --micro-clusters, which is " +
                          grouped(job.stream.micro_clusters));
  }

  io::Checkpoint record = std::move(earlier).value_or(io::Checkpoint{
      .columns = columns, .label = read.label, .time = time, .stream_options = job.stream});
  record.scaling_chosen = record.scaling_chosen || job.normalize || !job.ranges.empty();
  record.skip_bad_rows = read.skip_bad_rows;
  record.guard.max_lateness =
      length_of("--max-lateness", max_lateness_, time).value_or(record.guard.max_lateness);
  return record;
}

void StreamCall::require_same_columns(const io::Checkpoint& earlier,
                                      const StreamInput& input) const {
  if (input.has_dates() != earlier.time.dates) {
    fail_mismatch("the kind of times", earlier.time.dates ? "dates" : "numbers");
  }
  const auto same = [](const io::Column& a, const io::Column& b) {
    return a.name.empty() || b.name.empty() ? a.number == b.number
                                            : folded(a.name) == folded(b.name);
  };
  if (!read.columns.empty() && !std::ranges::equal(input.columns(), earlier.columns, same)) {
    std::vector<std::string> titles;
    std::ranges::transform(earlier.columns, std::back_inserter(titles), io::column_title);
    fail_mismatch("--columns", listed(titles));
  }
}

void StreamCall::require_same_method(const io::Checkpoint& earlier) const {
  const auto before = texts_of(earlier.stream_options);
  for (const auto& [name, text] : texts_of(job.stream)) {
    if (line_.was_given(name) && text != before.at(name))
      fail_mismatch("--" + name, before.at(name));
  }
  const Scaling& scaling = earlier.scaling;
  if (job.sphere != scaling.sphere) fail_mismatch("--metric", std::string(scaling.metric_name()));
  if (job.normalize.value_or(scaling.method) != scaling.method) {
    fail_mismatch("--normalize", std::string(name_of(scaling.method)));
  }
}

}  // namespace shoal::cli
