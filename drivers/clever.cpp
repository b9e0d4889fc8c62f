#include <algorithm>
#include <shoal/errors.hpp>
#include <shoal/io/folder_lock.hpp>
#include <shoal/io/result_folder.hpp>
#include <shoal/quality.hpp>
#include <sstream>

#include "commands.hpp"
#include "device/clever_job.hpp"
#include "device/runtime.hpp"
#include "io/text.hpp"
#include "support/describe.hpp"
#include "support/geometry.hpp"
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

void settle_geometry(const CleverCall& call, Input& input, Console& console,
                     io::SavedRegions& saved) {
  std::optional<Sphere> sphere;
  if (call.metric.value_or(Distance::haversine) == Distance::haversine) {
    sphere = find_sphere(saved.columns,
                         call.metric ? std::optional(Metric::haversine) : std::nullopt, console);
  }
  input.expect_places(sphere);
  saved.scaling = Scaling::unscaled(static_cast<int>(saved.columns.size()), sphere);
  const Distance metric = sphere ? Distance::haversine : call.metric.value_or(Distance::euclidean);
  saved.metric = distance_names.at(static_cast<int>(metric));
}

ObjectTable read_input(const CleverCall& call, const io::ReadOptions& options, Console& console,
                       io::SavedRegions& saved) {
  ObjectTable table;
  std::optional<std::int64_t> rows;
  if (!call.inputs.empty()) {
    Input input(call.inputs, options, console);
    const io::TableReader& reader = input.reader();
    const std::vector<io::Column>& columns = reader.columns();
    saved.columns.assign(columns.begin(), columns.begin() + reader.coordinates());
    for (const int position : reader.value_positions()) saved.values.push_back(columns[position]);
    if (call.distances.empty()) settle_geometry(call, input, console, saved);
    console.begin("reading");
    table = read_objects(input);
    rows = input.rows();
    saved.classes = reader.classes();
    if (reader.classes_overflowed()) {
      throw DataError("--label has over " + count_of(std::ssize(saved.classes), "distinct value"));
    }
    input.warn_of_skipped(input.skipped_rows());
  }
  if (!call.distances.empty()) read_distances(call.distances, options, rows, table);
  return table;
}

/// On few objects a run takes a moment, and depends the most on its start.
void settle_restarts(std::int64_t objects, CleverOptions& search) {
  if (search.restarts || search.race) return;
  search.restarts = std::clamp<std::int64_t>(10'000 / std::max<std::int64_t>(objects, 1), 1, 10);
}

CleverControl control_of(const CleverCall& call, Console& console) {
  const auto proceed = [&call, &console](int number, const CleverRun& run) {
    if (console.progress_is_due()) {
      std::ostringstream line;
      line << "searching: run " << number + 1 << ", iteration " << grouped(run.iterations()) << ", "
           << count_of(std::ssize(run.representatives), "region") << ", fitness " << run.fitness();
      console.show_progress(line.str());
    }
    return !interrupted && !(call.time_limit && console.seconds() >= *call.time_limit);
  };
  return {call.earlier ? call.earlier->model.runs : std::vector<CleverRun>{}, proceed};
}

/// Why no region has a reward, should that happen. It must be asked while the values are there.
std::optional<std::string> constant_value(const RowBlocks& values,
                                          const std::vector<io::Column>& columns) {
  for (int k = 0; k < values.columns; ++k) {
    const auto is_constant = [&](const std::vector<double>& block) {
      std::size_t at = k;
      while (at < block.size() && block[at] == values.blocks[0][k]) at += values.columns;
      return at >= block.size();
    };
    if (std::ranges::all_of(values.blocks, is_constant)) return io::column_title(columns[k]);
  }
  return {};
}

void warn_of_ending(const io::SavedRegions& saved, const std::optional<std::string>& constant,
                    Console& console) {
  if (saved.model.interrupted) {
    console.warn("the search was cut short; --resume carries it on");
  } else if (saved.model.best().state == CleverRun::State::climbing) {
    console.warn("the search was still improving after " +
                 count_of(saved.options.max_iterations, "iteration") +
                 "; --resume with a higher --max-iterations carries it on");
  }
  if (saved.model.fitness() != 0 || !saved.reward.threshold) return;
  std::ostringstream why;
  if (constant) {
    why << *constant << " is constant";
  } else {
    why << "no region that was tried passes the threshold of " << *saved.reward.threshold
        << "; try another --threshold, or more --initial-regions";
  }
  console.warn("the fitness is 0, so the regions are arbitrary: " + why.str());
}

std::optional<io::Quality> agreement(const io::SavedRegions& saved, const std::vector<int>& regions,
                                     const std::vector<int>& labels) {
  const int classes = static_cast<int>(saved.classes.size());
  if (classes == 0) return {};
  std::vector<std::int64_t> counts(saved.model.regions.size() * classes);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] >= 0) ++counts[std::int64_t{regions[i]} * classes + labels[i]];
  }
  return io::Quality{.purity = purity(counts, classes),
                     .ari = adjusted_rand_index(counts, classes)};
}

}  // namespace

void run_clever(const Arguments& arguments) {
  std::optional<CleverCall> parsed = parse_clever(arguments);
  if (!parsed) return;
  CleverCall& call = *parsed;
  const bool replaces = call.common.force || call.earlier;
  const io::ResultFolder folder(
      call.output, replaces ? io::Existing::replace : io::Existing::refuse, io::Method::clever);
  const io::FolderLock lock(call.output);
  for (const std::string& file : io::result_files(call.output, io::Method::clever)) {
    require_not_input(file, call.inputs);
    require_not_input(file, {call.distances});
  }

  Console console(call.common.quiet);
  if (call.resume && !call.earlier) console.note("there is no search to resume; starting one");
  io::RunReport report{.inputs = call.inputs, .read_options = with_common(call.read, call.common)};
  io::SavedRegions saved = settings_of(call);
  ObjectTable table = read_input(call, report.read_options, console, saved);
  settle_restarts(std::max(table.coordinates.rows, table.distances.rows), call.search);
  saved.options = call.search;
  saved.statistic_names = statistic_names(*call.fitness, saved.values);
  const std::optional<std::string> constant = constant_value(table.values, saved.values);
  const io::ObjectSample sample = table.coordinates.sample();
  report.seconds.read = console.seconds();

  const Runtime runtime(call.common);
  catch_interrupts();
  const Stopwatch watch;
  const std::vector<int> regions = find_regions(call, table, control_of(call, console), saved);
  report.seconds.search = watch.seconds();

  warn_of_ending(saved, constant, console);
  report.skipped_rows = std::ssize(table.skipped);
  report.quality = agreement(saved, regions, table.labels);
  report.backend = runtime.backend();
  report.threads = runtime.threads();
  report.warnings = console.warnings();
  report.seconds.total = console.seconds();
  folder.write(saved, {regions, table.skipped}, sample, report);
  console.finish("the result", call.output, describe_result(saved));
}

}  // namespace shoal::cli
