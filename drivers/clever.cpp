#include <shoal/region_finder.hpp>
#include <sstream>

#include "commands.hpp"
#include "console/console.hpp"
#include "console/describe.hpp"
#include "options/clever_options.hpp"
#include "process/job.hpp"
#include "process/signals.hpp"
#include "process/start_runtime.hpp"

namespace shoal::cli {
namespace {

void show_search(Console& console, int number, const CleverRun& run) {
  if (!console.progress_is_due()) return;
  std::ostringstream line;
  line << "searching: run " << number + 1 << ", iteration " << grouped(run.iterations()) << ", "
       << counted(std::ssize(run.representatives), "region") << ", fitness " << run.fitness();
  console.show_progress(line.str());
}

}  // namespace

void run_clever(const Arguments& arguments) {
  std::optional<CleverCall> call = parse_clever(arguments);
  if (!call) return;
  Console console(call->common.quiet);
  Context context{job_ranks(), console.diagnostics()};
  io::RegionRun run(call->run, call->finder, context);
  if (call->resume && !call->earlier) {
    context.diagnostics.note("there is no search to resume; starting one");
  }
  ObjectTable table = run.read();

  const auto runtime = start_runtime(call->common);
  context.interrupted = catch_interrupts();
  // The limit on the command line covers the time that the reading took.
  if (auto& limit = call->finder.time_limit) limit = std::max(*limit - console.seconds(), 0.0);
  RegionFinder finder(ExecutionSpace(), call->finder, context);
  if (call->earlier) finder.resume(*call->earlier);
  finder.keep(run.checkpoints());
  finder.observe([&](int number, const CleverRun& state) { show_search(console, number, state); });
  RegionResult result = finder.find_in_table(std::move(table));
  if (result.fitness == FitnessKind::hotspot && !call->climbing_option.empty()) {
    context.diagnostics.note("hot spots have a search of their own, which --" +
                             call->climbing_option + " does not change");
  }
  run.save(result);
  console.finish("the result", call->run.folder, describe_result(result));
}

}  // namespace shoal::cli
