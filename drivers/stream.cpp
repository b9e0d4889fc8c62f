#include <shoal/stream_clusterer.hpp>

#include "commands.hpp"
#include "console/console.hpp"
#include "console/describe.hpp"
#include "options/stream_options.hpp"
#include "process/job.hpp"
#include "process/signals.hpp"
#include "process/start_runtime.hpp"

namespace shoal::cli {

void run_stream(const Arguments& arguments) {
  const std::optional<StreamCall> call = parse_stream(arguments);
  if (!call) return;
  Console console(call->common.quiet);
  const Context context{job_ranks(), console.diagnostics(), catch_interrupts()};
  io::StreamRun run(call->run, call->clusterer, context);
  call->check_against(run.setup());

  const int ranks = job_ranks().size();
  const StreamOptions online = run.setup().stream_options(ranks);
  const auto runtime =
      start_runtime(call->common, StepSize::of_stream(online.buffer / ranks, online.micro_clusters,
                                                      run.setup().schema.width()));
  StreamClusterer clusterer(ExecutionSpace(), run.setup(), context);
  run.feed(clusterer.sink());
  StreamResult result = clusterer.clusters(call->clusterer.live_peaks);
  run.save(result);
  console.finish("the result", call->run.folder, describe_result(result));
  if (const auto& message = run.interruption()) throw Error(*message);
}

}  // namespace shoal::cli
