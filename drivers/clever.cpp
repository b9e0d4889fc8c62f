#include <algorithm>
#include <shoal/errors.hpp>
#include <shoal/io/folder_lock.hpp>
#include <shoal/io/result_folder.hpp>
#include <shoal/quality.hpp>
#include <sstream>

#include "clever/label_relay.hpp"
#include "clever/read_objects.hpp"
#include "commands.hpp"
#include "device/clever_job.hpp"
#include "device/runtime.hpp"
#include "job/each_rank.hpp"
#include "support/describe.hpp"
#include "support/interrupts.hpp"

namespace shoal::cli {
namespace {

io::SavedRegions settings_of(const CleverCall& call) {
  return {.column_list = call.read.columns,
          .value_list = call.read.values,
          .label = call.read.label,
          .distances = call.distances,
          .metric = "given",
          .fitness = std::string(fitness_names.at(static_cast<int>(*call.fitness)))};
}

/// The right to write the result, which rank 0 alone takes.
struct Output {
  explicit Output(const CleverCall& call)
      : folder(call.output,
               call.common.force || call.earlier ? io::Existing::replace : io::Existing::refuse,
               io::Method::clever),
        lock(call.output) {
    for (const std::string& file : io::result_files(call.output, io::Method::clever)) {
      require_not_input(file, call.inputs);
      require_not_input(file, {call.distances});
    }
  }

  io::ResultFolder folder;
  io::FolderLock lock;
};

/// Each rank reads the result to resume for itself.
std::optional<CleverCall> parse_on_each_rank(const Arguments& arguments) {
  require_same_call(arguments);
  std::optional<CleverCall> call;
  on_each_rank([&] { call = parse_clever(arguments); });
  const std::int64_t work = call && call->earlier ? call->earlier->model.neighbours() : -1;
  if (job_ranks().min_of(work) != job_ranks().max_of(work)) {
    throw IoError("the ranks see different results in " + call->output);
  }
  return call;
}

/// On few objects a run takes a moment, and depends the most on its start.
void settle_restarts(std::int64_t objects, CleverOptions& search) {
  if (search.restarts || search.race) return;
  search.restarts = std::clamp<std::int64_t>(10'000 / std::max<std::int64_t>(objects, 1), 1, 10);
}

CleverControl control_of(const CleverCall& call, const ObjectTable& table, Console& console) {
  const auto proceed = [&call, &console](int number, const CleverRun& run) {
    if (console.progress_is_due()) {
      std::ostringstream line;
      line << "searching: run " << number + 1 << ", iteration " << grouped(run.iterations()) << ", "
           << counted(std::ssize(run.representatives), "region") << ", fitness " << run.fitness();
      console.show_progress(line.str());
    }
    return !interrupted && !(call.time_limit && console.seconds() >= *call.time_limit);
  };
  return {call.earlier ? call.earlier->model.runs : std::vector<CleverRun>{},
          proceed,
          {job_ranks(), *call.spread, table.stretches()}};
}

void warn_of_ending(const io::SavedRegions& saved, std::optional<int> constant_value,
                    Console& console) {
  if (saved.model.interrupted) {
    console.warn("the search was cut short; --resume carries it on");
  } else if (saved.model.best().state == CleverRun::State::climbing) {
    console.warn("the search was still improving after " +
                 counted(saved.options.max_iterations, "iteration") +
                 "; --resume with a higher --max-iterations carries it on");
  }
  if (saved.model.fitness() != 0 || !saved.reward.threshold) return;
  std::ostringstream why;
  if (constant_value) {
    why << io::column_title(saved.values[*constant_value]) << " is constant";
  } else {
    why << "no region that was tried passes the threshold of " << *saved.reward.threshold
        << "; try another --threshold, or more --initial-regions";
  }
  console.warn("the fitness is 0, so the regions are arbitrary: " + why.str());
}

std::optional<io::Quality> agreement(const io::SavedRegions& saved, const std::vector<int>& regions,
                                     const ObjectTable& table) {
  const int classes = static_cast<int>(saved.classes.size());
  if (classes == 0) return {};
  const std::vector<int>& labels = table.labels;
  std::vector<std::int64_t> counts(saved.model.regions.size() * classes);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] >= 0) ++counts[std::int64_t{regions[i]} * classes + labels[i]];
  }
  table.shards.sum(counts);
  return io::Quality{.purity = purity(counts, classes),
                     .ari = adjusted_rand_index(counts, classes)};
}

}  // namespace

void run_clever(const Arguments& arguments) {
  std::optional<CleverCall> parsed = parse_on_each_rank(arguments);
  if (!parsed) return;
  CleverCall& call = *parsed;
  std::optional<Output> output;
  on_first_rank([&] { output.emplace(call); });

  Console console(call.common.quiet);
  if (call.resume && !call.earlier) console.note("there is no search to resume; starting one");
  io::RunReport report{.inputs = call.inputs, .read_options = with_common(call.read, call.common)};
  io::SavedRegions saved = settings_of(call);
  ObjectTable table = read_objects(call, report.read_options, console, saved);
  settle_restarts(table.all_objects, call.search);
  if (call.spread == Spread::runs && call.search.run_count() < job_ranks().size()) {
    console.note("there are fewer runs than ranks; more --restarts would use them all");
  }
  saved.options = call.search;
  saved.options.neighbourhood = call.search.most_operators();
  saved.options.local = call.search.local_share();
  saved.statistic_names = statistic_names(*call.fitness, saved.values);
  const std::optional<int> constant = table.constant_value();
  io::ObjectSample sample = table.sample();
  report.seconds.read = console.seconds();

  const Runtime runtime(call.common);
  catch_interrupts();
  const Stopwatch watch;
  const std::vector<int> regions =
      find_regions(call, table, control_of(call, table, console), saved);
  report.seconds.search = watch.seconds();
  if (table.shards.alone() && !leads_job()) return;

  sample.regions = table.collect<std::int64_t>(
      sample.objects, 1, [&](std::int64_t own, auto&&...) { return std::array{regions[own]}; });
  warn_of_ending(saved, constant, console);
  report.skipped_rows = table.all_rows - table.all_objects;
  report.quality = agreement(saved, regions, table);
  report.backend = runtime.backend();
  report.threads = runtime.threads();
  report.ranks = job_ranks().size();
  report.bytes_sent = table.shards.max_of(job_ranks().bytes_sent());
  report.warnings = console.warnings();
  report.seconds.total = console.seconds();
  LabelRelay(table, regions).serve([&](const io::LabelSource& labels) {
    output->folder.write(saved, labels, sample, report);
  });
  console.finish("the result", call.output, describe_result(saved));
}

}  // namespace shoal::cli
