#include <shoal/errors.hpp>
#include <shoal/io/result_folder.hpp>

#include "commands.hpp"
#include "device/jobs.hpp"
#include "device/runtime.hpp"
#include "support/describe.hpp"
#include "support/geometry.hpp"

namespace shoal::cli {
namespace {

constexpr const char* introduction = R"(usage: shoal stream INPUT... -o DIR [options]

Sums up the rows in micro-clusters, in one pass, and groups those into clusters of any shape.
An INPUT is delimited text, ARFF, .npy or file.h5:/dataset, or - for stdin; it may be gzipped.)";

void add_method_options(CommandLine& line, StreamOptions& stream, PeaksOptions& peaks) {
  line.section("Micro-clusters");
  line.option("micro-clusters", "Q", stream.micro_clusters, "the most that are kept");
  line.option("buffer", "B", stream.buffer, "rows in one step");
  line.option("expanding-factor", "F", stream.expanding_factor,
              "absorb rows within this many RMS deviations");
  line.option("merging-factor", "F", stream.merging_factor,
              "merge two within this many times the sum of their radii");
  line.option("expire-after", "T", stream.expire_after,
              "drop one that has taken none of the last T rows (default: never)");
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

void check(const StreamJob& job) {
  job.stream.validate();
  job.peaks.validate();
  if (job.peaks.clusters.value_or(1) > job.stream.micro_clusters) {
    throw InvalidArgument("--clusters cannot be above --micro-clusters, which is " +
                          grouped(job.stream.micro_clusters));
  }
  if (!job.ranges.empty() && job.normalize == Normalization::none) {
    throw InvalidArgument("--ranges sets a scaling, and --normalize none asks for none");
  }
}

void report_on_rows(const Input& input, const io::SavedModel& model, io::RunReport& report,
                    Console& console) {
  report.skipped_rows = input.skipped_rows() + model.micro.counts.rejected;
  input.warn_of_skipped(report.skipped_rows);
  if (report.far_rows > 0) {
    console.warn(count_of(report.far_rows, "row") + " lay far outside the range that the scaling " +
                 "took from the " + report.scaling_source +
                 "; give wider --ranges, or read a file");
  }
  report.quality = measure_quality(model);
  report.classes_overflowed = input.reader().classes_overflowed();
  if (report.classes_overflowed) {
    console.warn("purity and ARI cover only the rows with the first " +
                 count_of(std::ssize(model.classes), "distinct label"));
  }
}

}  // namespace

void run_stream(const Arguments& arguments) {
  std::string output;
  io::ReadOptions read;
  std::optional<Metric> metric;
  StreamJob job;
  CommonOptions common;
  CommandLine line(introduction,
                   "shoal stream log.csv.gz --columns 2-9,bytes --normalize zscore -o result");
  line.section("Data");
  line.option("output,o", "DIR", output, "the folder for the result");
  line.option("columns", "LIST", read.columns,
              "names, numbers from 1 and ranges, such as 1,5-8,depth (default: the numeric ones)");
  line.option("label", "COL", read.label, "a column of classes, for purity and ARI");
  line.choice("normalize", normalization_names, job.normalize,
              "none, minmax or zscore (default: none, unless one column dominates)");
  line.option("ranges", "FILE", job.ranges,
              "fit the scaling to this table, such as a row of lows and a row of highs");
  line.choice("metric", metric_names, metric,
              "euclidean, or haversine (the default for columns named latitude and longitude)");
  add_method_options(line, job.stream, job.peaks);
  add_text_options(line, read);
  if (!parse_with_common(line, arguments, common)) return;

  const Arguments& inputs = line.operands();
  if (inputs.empty()) throw InvalidArgument("name an input file, or - for stdin");
  if (output.empty()) throw InvalidArgument("name a folder for the result with -o DIR");
  job.stream.seed = common.seed;
  check(job);
  const io::ResultFolder folder(output,
                                common.force ? io::Existing::replace : io::Existing::refuse);
  for (const std::string& file : io::result_files(output)) require_not_input(file, inputs);

  Console console(common.quiet);
  io::RunReport report;
  report.inputs = inputs;
  report.read_options = with_common(read, common);
  report.ranges_file = job.ranges;
  Input input(inputs, report.read_options, console);
  job.sphere = find_sphere(input.reader().columns(), metric, console);

  const Runtime runtime(common,
                        1.0 * job.stream.buffer * job.stream.micro_clusters * input.columns());
  const io::SavedModel model = cluster_stream(job, input, report, console);

  report_on_rows(input, model, report, console);
  report.backend = runtime.backend();
  report.threads = runtime.threads();
  report.warnings = console.warnings();
  report.seconds.read = input.seconds();
  report.seconds.total = console.seconds();
  folder.write(model, report);
  console.finish("the result", output, describe_result(model));
}

}  // namespace shoal::cli
