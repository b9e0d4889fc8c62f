#include <shoal/errors.hpp>
#include <shoal/io/folder_lock.hpp>
#include <shoal/io/result_folder.hpp>

#include "commands.hpp"
#include "device/runtime.hpp"
#include "job/each_rank.hpp"
#include "stream/stream_call.hpp"
#include "support/describe.hpp"
#include "support/interrupts.hpp"

namespace shoal::cli {
namespace {

constexpr int kernels_in_a_step = 20;

/// The files of the result that --force is about to replace.
std::vector<std::string> outdated_files(const StreamCall& call, const io::SnapshotStore& store) {
  const bool occupied = store.has_checkpoint() || io::holds_model(call.output, io::Method::stream);
  return call.common.force && occupied ? io::result_files(call.output) : std::vector<std::string>();
}

bool finds_checkpoint(const StreamCall& call, const io::SnapshotStore& store) {
  if (store.has_checkpoint() && !call.resume && !call.common.force) {
    throw InvalidArgument(call.output +
                          " holds a stream already; --resume carries on, and --force replaces it");
  }
  return call.resume && store.has_checkpoint();
}

/// The right to write a stream's store and result, which rank 0 alone takes.
struct Output {
  Output(const StreamCall& call, const io::SnapshotStore& store)
      : lock(call.output),
        resumes(finds_checkpoint(call, store)),
        folder(call.output,
               call.common.force || resumes ? io::Existing::replace : io::Existing::refuse) {
    for (const auto& files : {io::result_files(call.output), store.files()}) {
      for (const std::string& file : files) require_not_input(file, call.inputs);
    }
  }

  io::FolderLock lock;
  bool resumes;
  io::ResultFolder folder;
};

/// Every rank loads it, before rank 0 can save another.
io::Checkpoint load_on_each_rank(io::SnapshotStore& store) {
  io::Checkpoint record;
  on_each_rank([&] { record = store.load(); });
  if (job_ranks().min_of(record.input_rows) != job_ranks().max_of(record.input_rows)) {
    throw IoError("the ranks see different checkpoints in " + store.folder());
  }
  return record;
}

void warn_of_rows(const io::Checkpoint& record, std::int64_t rejected, Console& console) {
  if (const std::int64_t skipped = record.skipped_rows + rejected; skipped > 0) {
    console.warn("skipped " + grouped(skipped) + " of " + counted(record.input_rows, "row"));
  }
  if (record.far_rows > 0) {
    console.warn(counted(record.far_rows, "row") + " lay far outside the range that the scaling " +
                 "took from the " + record.scaling_source +
                 "; give wider --ranges, or read a file");
  }
}

}  // namespace

void run_stream(const Arguments& arguments) {
  StreamCall call;
  if (!call.parse(arguments)) return;
  io::SnapshotStore store(call.output);
  std::optional<Output> output;
  on_first_rank([&] { output.emplace(call, store); });
  const bool resumes = job_ranks().value_of(0, output && output->resumes);

  Console console(call.common.quiet);
  std::optional<io::Checkpoint> earlier;
  if (resumes) call.read_like(earlier.emplace(load_on_each_rank(store)));
  if (call.resume && !resumes)
    console.note("there is no checkpoint yet, so the stream starts here");
  catch_interrupts();
  StreamInput input(call.inputs, call.read, call.input_plan(), console);
  io::Checkpoint record = call.settle(input, std::move(earlier), console);
  const auto interval =
      call.checkpoint_every ? std::optional(call.checkpoint_every->value) : std::nullopt;
  Checkpoints checkpoints(store, interval, record.input_rows, outdated_files(call, store));

  const StreamJob& job = call.job;
  const Runtime runtime(call.common,
                        Step{job.stream.buffer / job_ranks().size(), job.stream.micro_clusters,
                             input.width(), kernels_in_a_step});
  io::RunReport report = {
      .inputs = call.inputs, .read_options = call.read, .ranges_file = job.ranges};
  const auto result = cluster_stream(job, input, record, checkpoints, report, console);
  if (!result) return;
  const io::SavedModel& model = *result;

  warn_of_rows(record, model.micro.counts.rejected, console);
  report.seconds.read = input.seconds();
  report.seconds.checkpoints = checkpoints.seconds();
  complete_report(record, model, runtime, console, report);
  output->folder.write(model, report);
  console.finish("the result", call.output, describe_result(model));
}

}  // namespace shoal::cli
