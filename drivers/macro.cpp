#include <shoal/io/results.hpp>
#include <shoal/stream_clusterer.hpp>

#include "commands.hpp"
#include "console/console.hpp"
#include "console/describe.hpp"
#include "options/stream_options.hpp"
#include "process/start_runtime.hpp"

namespace shoal::cli {
namespace {

constexpr const char* introduction = R"(usage: shoal macro DIR -o DIR2 [options]

Finds the clusters in a window of time, from the snapshots that `shoal stream` has left in DIR or
is still writing there. Without --horizon and --at, it groups the stream's micro-clusters afresh.)";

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
  require_folder(output, "DIR2");
  peaks.validate();
  const io::ResultWriter writer(output, common.force ? io::Existing::replace : io::Existing::refuse,
                                io::Method::stream);

  Console console(common.quiet);
  const ClustererState state = io::load_state(line.operands().front(), console.diagnostics());
  const double read_seconds = console.seconds();
  check_unit("--horizon", horizon, state.schema.time);
  WindowOptions window{value_of(horizon, state.schema.time.format)};
  if (!at.empty()) window.at = parse_moment("--at", at, state.schema.time);

  const auto runtime = start_runtime(common);
  const StreamClusterer clusterer(ExecutionSpace(), state, {},
                                  {.diagnostics = console.diagnostics()});
  StreamResult result = clusterer.window(window, peaks);
  result.run.files.paths = line.operands();
  result.run.seconds.read = read_seconds;
  result.run.seconds.total = console.seconds();
  writer.save(result);
  console.finish("the result", output, describe_result(result));
}

}  // namespace shoal::cli
