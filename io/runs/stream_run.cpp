#include <set>
#include <shoal/detail/message.hpp>
#include <shoal/each_rank.hpp>
#include <shoal/io/dates.hpp>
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
  inherit("--weight", read.weight, earlier.schema.weight);
  inherit("--time", read.time, earlier.schema.time.name);
  if (read.time_format.empty()) read.time_format = earlier.schema.time.format;
  // Earlier releases took times such as 20240309 for numbers, and such a stream goes on so.
  if (read.time_format.empty() && !earlier.schema.time.dates && earlier.input.guard.newest >= 1e7) {
    read.time_format = times_as_numbers;
  }
  if (read.missing.empty()) read.missing = earlier.schema.missing;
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

/// Returns a hash of the options that the messages about bad rows advise.
std::uint64_t attempt_of(const ReadOptions& read, const StreamClustererOptions& stream) {
  detail::Message options;
  options.write(read.columns, read.missing, read.time_format, read.sort_by_time, read.delimiter,
                read.decimal, read.header.value_or(false), read.skip_lines.value_or(-1),
                stream.skip_bad_rows, stream.max_lateness.value_or(0),
                stream.metric.value_or(MetricKind::given));
  return std::hash<std::string_view>()({options.bytes().data(), options.bytes().size()}) | 1U;
}

/// Tells whether a run's inputs are those of that stream. One that read a pipe cannot be had again,
/// so it is never passed by.
bool goes_on_from(const ClustererState& stream, StreamRunOptions options,
                  const Context& context) try {
  std::set<std::string> paths;
  for (const TakenFile& file : stream.files) paths.insert(file.path);
  const auto named = survey(options.inputs, {}, options.folder, {}, context);
  if (paths.contains("-") || std::ranges::any_of(named, [&](const InputSurvey& input) {
        return paths.contains(input.path);
      }))
    return true;
  read_like(stream, options.read);
  return std::ranges::any_of(survey(options.inputs, options.read, options.folder, stream, context),
                             [](const InputSurvey& input) { return !input.sightings.empty(); });
} catch (const InvalidArgument&) {
  return false;
}

}  // namespace

struct StreamRun::State {
  /// Rank 0 takes the folder. Every rank then loads the checkpoint, before another can be saved.
  void open_folder() {
    const HostCommunicator& ranks = context.ranks;
    on_first_rank(ranks, [&] {
      folder.emplace(options.folder, options.existing, options.inputs,
                     attempt_of(options.read, setup.options));
    });
    if (!ranks.value_of(0, folder && folder->resumes())) {
      if (options.existing != Existing::resume) return;
      return context.diagnostics.note("there is no checkpoint yet, so the stream starts here");
    }
    ClustererState earlier;
    on_first_rank(ranks, [&] { earlier = load_stream_to_resume(); });
    using Head = SnapshotStore::Head;
    const Head head = ranks.value_of(0, folder && folder->replaces()) ? Head::next : Head::current;
    on_each_rank(ranks, [&] {
      if (!folder) earlier = SnapshotStore(options.folder, head).load();
    });
    const std::int64_t rows = earlier.input.rows;
    if (ranks.min_of(rows) != ranks.max_of(rows)) {
      throw IoError("the ranks see different checkpoints in " + options.folder);
    }
    read_like(earlier, options.read);
    setup.earlier = std::move(earlier);
  }

  /// Beside a stream, the folder may hold an unfinished one that was to replace it.
  ClustererState load_stream_to_resume() {
    ClustererState newest = folder->load_checkpoint();
    if (!folder->replaces() || !SnapshotStore(options.folder).has_checkpoint()) return newest;
    if (goes_on_from(newest, options, context)) {
      context.diagnostics.note("carrying on the stream that --force began, to replace the earlier");
      return newest;
    }
    context.diagnostics.warn(
        "none of these inputs belongs to the unfinished stream that --force began, so that is "
        "dropped, and the earlier stream goes on");
    folder->resume_earlier_stream();
    return folder->load_checkpoint();
  }

  /// Finds out which rows of the inputs are new.
  SourceStart plan_source() {
    const HostCommunicator& ranks = context.ranks;
    SourceStart start{setup.schema.time,
                      {setup.input(), options.read.known_classes},
                      {},
                      options.overlap,
                      context};
    if (setup.earlier) {
      start.position.files = setup.earlier->files;
      start.position.pending = setup.earlier->pending;
    }
    std::vector<InputSurvey> own;
    on_each_rank(ranks, [&] {
      own = survey(inputs->own_paths(), options.read, options.folder, setup.earlier, context);
    });
    start.plans = plan_resume(of_all_ranks(ranks, own), options.overlap, inputs->width(),
                              start.position, context.diagnostics);
    if (inputs->mode() == InputSet::Mode::merged) {
      const auto first = start.plans.begin() + ranks.share(std::ssize(own)).first;
      start.plans = {first, first + std::ssize(own)};
    }
    return start;
  }

  void open_inputs() {
    ReadOptions& read = options.read;
    read.skip_bad_rows = setup.input().skip_bad_rows;
    read.outlast_bad_rows = true;
    if (read.sort_by_time && read.time.empty())
      throw InvalidArgument("--sort-by-time needs --time");
    const bool prints = options.print_rows || options.watch;
    if (read.sort_by_time && prints) {
      throw InvalidArgument(std::string(options.watch ? "--watch" : "--print-rows") +
                            " does not go with --sort-by-time; `shoal assign` labels rows");
    }
    if (options.watch && options.print_rows)
      throw InvalidArgument("--watch and --print-rows both print on stdout; give one of them");
    if (!read.keep.empty() && !options.watch) {
      throw InvalidArgument(
          "--keep copies columns to the labels, which `shoal stream --watch` and `shoal assign` "
          "write");
    }
    read.interrupted = context.interrupted;
    // A silent pipe must not keep the run from its checkpoints, or from flushing.
    read.patience = std::chrono::milliseconds(50);
    const int buffer = (setup.earlier ? setup.earlier->stream_options
                                      : setup.options.for_new_stream(context.ranks.size()))
                           .buffer;
    inputs.emplace(options.inputs, read, InputSet::Plan{options.merge_by_time, prints, buffer},
                   context);
    setup.schema.columns = inputs->without_weight();
    setup.schema.time = {read.time, inputs->has_dates(), inputs->time_format()};
    const double unit = plain_duration_unit(setup.schema.time.format);
    for (const auto duration : options.plain_durations) {
      if (auto& value = setup.options.*duration) *value *= unit;
    }
    setup.schema.label = read.label;
    setup.schema.weight = read.weight;
    setup.schema.missing = read.missing;
    if (inputs->mode() == InputSet::Mode::merged) setup.order = RowOrder::by_time;
    if (setup.options.max_lateness && read.time.empty()) {
      throw InvalidArgument("--max-lateness needs --time");
    }
    if (setup.earlier) {
      require_same_columns(setup.earlier->schema, setup.schema, read);
      setup.earlier->schema.missing = read.missing;
      setup.earlier->schema.time.format = setup.schema.time.format;
    }
  }

  StreamRunOptions options;
  Context context;
  StreamSetup setup;
  Stopwatch age;
  std::optional<StreamFolder> folder;  ///< on rank 0
  bool has_begun = false;
  bool has_finished = false;
  std::optional<InputSet> inputs;
  PhaseSeconds seconds;
  std::optional<std::string> interruption;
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
  for (CheckedReader& reader : inputs.own()) reader.expect(sink.rules());
  const SourceStart start = run.plan_source();
  const std::unique_ptr<RowSource> source =
      make_source(inputs, first_pass(sink, inputs, run.options.ranges, run.context), start);
  StreamFeed feed(run.options, run.setup, inputs, *source, sink, run.folder, run.context);
  run.interruption = feed.run();
  run.has_finished = true;
  run.seconds.read = inputs.seconds();
  run.seconds.checkpoints = feed.checkpoint_seconds();
  run.seconds.online = watch.seconds() - (inputs.seconds() - read_before) - run.seconds.checkpoints;
}

const std::optional<std::string>& StreamRun::interruption() const { return state_->interruption; }

void StreamRun::save(StreamResult& result) const {
  State& run = *state_;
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
