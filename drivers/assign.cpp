#include <shoal/assign.hpp>
#include <shoal/io/assign_run.hpp>
#include <shoal/stream_clusterer.hpp>

#include "commands.hpp"
#include "console/console.hpp"
#include "process/start_runtime.hpp"

namespace shoal::cli {
namespace {

constexpr const char* introduction = R"(usage: shoal assign DIR INPUT... -o FILE|- [options]

Writes a line for every input row: its number, the cluster of its nearest micro-cluster in the
result DIR, and whether it is an outlier. For a result of CLEVER, it is the row's number and region.
The columns and the scaling are those of that result. A stream that is still running in DIR is taken
as of its last checkpoint.)";

/// A step searches the micro-clusters for the rows of one chunk. Regions take all the threads.
std::optional<StepSize> step_of(const StreamResult* result, const io::ReadOptions& read) {
  if (result == nullptr) return {};
  const auto chunk_values = static_cast<std::int64_t>(read.block_bytes / sizeof(double));
  const StreamModel& micro = result->micro;
  return StepSize{1 + chunk_values / micro.dims, static_cast<int>(micro.size()), micro.dims};
}

Assigner assigner_for(const io::AssignRun& run, const AssignOptions& options) {
  const ExecutionSpace exec;
  const auto* const clusters = std::get_if<StreamResult>(&run.result());
  if (clusters == nullptr) return {exec, std::get<RegionResult>(run.result())};
  const std::optional<ClustererState>& running = run.running();
  if (!running) return {exec, *clusters, options};
  return {exec, StreamClusterer(exec, *running).clusters(running->live_peaks), options};
}

}  // namespace

void run_assign(const Arguments& arguments) {
  io::AssignRunOptions options;
  CommonOptions common;
  CommandLine line(introduction, "shoal assign result new_rows.csv -o labels.csv");
  line.section("Data");
  line.option("output,o", "FILE", options.output, "CSV, gzipped if it ends in .gz; - for stdout");
  line.option("columns", "LIST", options.read.columns,
              "where the result's columns are, in its order (default: found by name)");
  line.option("keep", "LIST", options.read.keep,
              "columns to copy to the labels, such as an id or a time");
  line.section("Anomalies");
  line.flag("score", options.labels.score,
            "add a column, score: about 1 is ordinary, and higher is stranger");
  line.option("alarm-rate", "R", options.labels.alarm_rate,
              "call a row an outlier by its score, for about this share of ordinary rows");
  add_text_options(line, options.read);
  if (!parse_with_common(line, arguments, common)) return;

  if (line.operands().size() < 2) throw InvalidArgument("name a result folder and an input");
  options.folder = line.operands().front();
  options.inputs.assign(line.operands().begin() + 1, line.operands().end());
  options.may_replace = common.force;
  options.read = with_common(options.read, common);

  Console console(common.quiet);
  io::AssignRun run(options, console.diagnostics());
  const auto runtime =
      start_runtime(common, step_of(std::get_if<StreamResult>(&run.result()), options.read));
  Assigner assigner = assigner_for(run, options.labels);
  const std::int64_t rows = run.write_labels([&](std::span<const double> values, int columns) {
    return assigner({values, columns});
  });
  console.finish(counted(rows, "row"), options.output);
}

}  // namespace shoal::cli
