#include <cmath>
#include <shoal/errors.hpp>
#include <shoal/io/folder_lock.hpp>
#include <shoal/io/result_folder.hpp>
#include <shoal/io/snapshot_store.hpp>

#include <shoal/io/messages.hpp>
#include "commands.hpp"
#include "device/runtime.hpp"
#include "stream/stream_call.hpp"
#include "support/describe.hpp"

namespace shoal::cli {
namespace {

constexpr const char* introduction = R"(usage: shoal macro DIR -o DIR2 [options]

Finds the clusters in a window of time, from the snapshots that `shoal stream` has left in DIR or
is still writing there. Without --horizon and --at, it groups the stream's micro-clusters afresh.)";

[[noreturn]] void fail_coarse(const CoarseWindowError& error, const io::TimeColumn& time) {
  std::vector<std::string> spans;
  for (const auto& [from, to] : error.nearest()) spans.push_back(span_text(from, to, time));
  throw DataError(
      "the snapshots of that age cover over twice the window that was asked for; the nearest "
      "windows are " +
      listed(spans) + "; `shoal stream` keeps more with a higher --level, or a shorter " +
      "--snapshot-every");
}

}  // namespace

void run_macro(const Arguments& arguments) {
  std::string output;
  std::optional<Duration> horizon;
  std::string at;
  PeaksOptions peaks;
  CommonOptions common;
  CommandLine line(introduction, "shoal macro result --horizon 90m -o last_90_minutes");
  line.section("Window");
  line.option("output,o", "DIR2", output, "the folder for the result");
  line.option("horizon", "H", horizon,
              "its length: in rows, in the units of the times, or with dates such as 90m, 12h, 7d");
  line.option("at", "T", at, "its end: a row number, a time or a date (default: the newest)");
  add_peaks_options(line, peaks);
  if (!parse_with_common(line, arguments, common)) return;
  if (line.operands().size() != 1) throw InvalidArgument("name one folder of `shoal stream`");
  if (output.empty() || output == "-") {
    throw InvalidArgument("name a folder for the result with -o DIR2");
  }
  peaks.validate();
  if (io::SnapshotStore(output).has_checkpoint()) {
    throw InvalidArgument(output + " holds a stream; choose another folder for the window");
  }
  const io::ResultFolder folder(output,
                                common.force ? io::Existing::replace : io::Existing::refuse);
  const io::FolderLock lock(output);

  Console console(common.quiet);
  const io::Checkpoint record = io::SnapshotStore(line.operands().front()).load();
  io::RunReport report = {.inputs = line.operands()};
  report.seconds.read = console.seconds();
  report.horizon = length_of("--horizon", horizon, record.time);
  if (!at.empty()) report.at = moment_of("--at", at, record.time);

  const Runtime runtime(common);
  io::SavedModel model;
  try {
    model = cluster_window(record, {report.horizon, report.at}, peaks, report, console);
  } catch (const CoarseWindowError& error) {
    fail_coarse(error, record.time);
  }
  if (model.coverage.to - model.coverage.from > 2 * report.horizon.value_or(INFINITY)) {
    console.warn(
        "the window is over twice the horizon, since it starts at a snapshot; `shoal stream` takes "
        "more with a shorter --snapshot-every");
  }
  if ((report.horizon || report.at) && model.coverage.missing_points > 0) {
    console.warn("the window lacks " + counted(model.coverage.missing_points, "row") +
                 " of light micro-clusters that expired");
  }
  complete_report(record, model, runtime, console, report);
  folder.write(model, report);
  console.finish("the result", output, describe_result(model));
}

}  // namespace shoal::cli
