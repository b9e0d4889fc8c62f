#include <shoal/each_rank.hpp>
#include <shoal/io/stream_run.hpp>

#include "input_files.hpp"
#include "source/first_pass.hpp"
#include "stream_feed.hpp"

namespace shoal::io {
namespace {

/// Makes the reader take its rows as the earlier run did.
void read_like(const ClustererState& earlier, ReadOptions& read) {
  const auto inherit = [](const char* option, std::string& column, const std::string& before) {
    if (!column.empty() && column != before) fail_to_change(option, before);
    column = before;
  };
  inherit("--label", read.label, earlier.schema.label);
  inherit("--time", read.time, earlier.schema.time.name);
  read.model_columns = earlier.schema.columns;
  read.known_classes = earlier.schema.classes;
}

void require_same_columns(const Schema& earlier, const Schema& now, const ReadOptions& read) {
  if (now.time.dates != earlier.time.dates) {
    fail_to_change("the kind of times", earlier.time.dates ? "dates" : "numbers");
  }
  const auto same = [](const Column& a, const Column& b) {
    return a.name.empty() || b.name.empty() ? a.number == b.number
                                            : folded(a.name) == folded(b.name);
  };
  if (!read.columns.empty() && !std::ranges::equal(now.columns, earlier.columns, same)) {
    fail_to_change("--columns", listed(column_titles(earlier.columns)));
  }
}

}  // namespace

struct StreamRun::State {
  /// Rank 0 takes the folder. Every rank then loads the checkpoint, before another can be saved.
  void open_folder() {
    const HostCommunicator& ranks = context.ranks;
    on_first_rank(ranks, [&] { folder.emplace(options.folder, options.existing, options.inputs); });
    if (!ranks.value_of(0, folder && folder->resumes())) {
      if (options.existing != Existing::resume) return;
      return context.diagnostics.note("there is no checkpoint yet, so the stream starts here");
    }
    ClustererState earlier;
    on_each_rank(ranks, [&] {
      earlier = folder ? folder->load_checkpoint() : SnapshotStore(options.folder).load();
    });
    const std::int64_t rows = earlier.input.rows;
    if (ranks.min_of(rows) != ranks.max_of(rows)) {
      throw IoError("the ranks see different checkpoints in " + options.folder);
    }
    read_like(earlier, options.read);
    setup.earlier = std::move(earlier);
  }

  void open_inputs() {
    ReadOptions& read = options.read;
    read.skip_bad_rows = setup.input().skip_bad_rows;
    read.interrupted = context.interrupted;
    // A silent pipe must not keep the run from its checkpoints, or from flushing.
    read.patience = std::chrono::milliseconds(50);
    buffer = setup.stream_options(context.ranks.size()).buffer;
    inputs.emplace(options.inputs, read,
                   InputSet::Plan{options.merge_by_time, options.print_rows, buffer}, context);
    setup.schema.columns = inputs->columns();
    setup.schema.time = {read.time, inputs->has_dates()};
    setup.schema.label = read.label;
    if (inputs->mode() == InputSet::Mode::merged) setup.order = RowOrder::by_time;
    if (setup.options.max_lateness && read.time.empty()) {
      throw InvalidArgument("--max-lateness needs --time");
    }
    if (setup.earlier) require_same_columns(setup.earlier->schema, setup.schema, read);
  }

  StreamRunOptions options;
  Context context;
  StreamSetup setup;
  Stopwatch age;
  std::optional<StreamFolder> folder;  ///< on rank 0
  bool has_begun = false;
  bool has_finished = false;
  int buffer = 0;
  std::optional<InputSet> inputs;
  PhaseSeconds seconds;
};

StreamRun::StreamRun(StreamRunOptions options, const StreamClustererOptions& clusterer,
                     const Context& context)
    : state_(
          std::make_unique<State>(std::move(options), context, StreamSetup{.options = clusterer})) {
  State& run = *state_;
  run.setup.options.skip_bad_rows = clusterer.skip_bad_rows || run.options.read.skip_bad_rows;
  run.setup.options.for_new_stream(context.ranks.size()).validate();
  if (run.options.inputs.empty()) throw InvalidArgument("name an input file, or - for stdin");
  run.open_folder();
  run.open_inputs();
}

StreamRun::~StreamRun() = default;

const StreamSetup& StreamRun::setup() const { return state_->setup; }

void StreamRun::feed(RowSink& sink) {
  State& run = *state_;
  if (run.has_begun) {
    throw InvalidArgument(
        "a run feeds only once; to carry on, make another that resumes the folder");
  }
  sink.require_setup(run.setup);
  run.has_begun = true;
  InputSet& inputs = *run.inputs;
  const Stopwatch watch;
  const double read_before = inputs.seconds();
  for (CheckedReader& reader : inputs.own()) reader.expect_places(sink.sphere());
  const SourceStart start{run.options.folder,
                          run.setup.schema.time,
                          {run.setup.input(), run.options.read.known_classes,
                           run.setup.earlier ? run.setup.earlier->files : std::vector<TakenFile>()},
                          run.context};
  const std::unique_ptr<RowSource> source =
      make_source(inputs, first_pass(sink, inputs, run.options.ranges, run.context), start);
  StreamFeed feed(run.options, run.buffer, inputs, *source, sink, run.folder, run.context);
  feed.run();
  run.has_finished = true;
  run.seconds.read = inputs.seconds();
  run.seconds.checkpoints = feed.checkpoint_seconds();
  run.seconds.online = watch.seconds() - (inputs.seconds() - read_before) - run.seconds.checkpoints;
}

void StreamRun::save(StreamResult& result) const {
  const State& run = *state_;
  if (!run.has_finished) throw InvalidArgument("a run has a result only once feed() has returned");
  result.run.files = input_files(run.options.inputs, run.options.read);
  result.run.files.ranges = run.options.ranges;
  const double macro = result.run.seconds.macro;
  result.run.seconds = run.seconds;
  result.run.seconds.macro = macro;
  result.run.seconds.total = run.age.seconds();
  on_first_rank(run.context.ranks, [&] { run.folder->save_result(result); });
}

}  // namespace shoal::io
