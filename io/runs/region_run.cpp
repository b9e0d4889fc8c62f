#include <cstdio>
#include <filesystem>
#include <shoal/each_rank.hpp>
#include <shoal/expression.hpp>
#include <shoal/io/messages.hpp>
#include <shoal/io/output_guards.hpp>
#include <shoal/io/region_run.hpp>

#include "input_files.hpp"
#include "results/region_checkpoint.hpp"
#include "source/read_objects.hpp"
#include "store/checkpoint_timer.hpp"

namespace shoal::io {
namespace {

std::string checkpoint_in(const std::string& folder) {
  return std::filesystem::path(folder) / "clever_checkpoint.h5";
}

bool holds_checkpoint(const std::string& folder) {
  std::error_code absent;
  return std::filesystem::is_regular_file(checkpoint_in(folder), absent);
}

ObjectParts parts_of(const RegionRunOptions& options) {
  return {!options.read.values.empty(), !options.read.label.empty(), !options.distances.empty(),
          !options.read.weight.empty(), !options.cases.empty()};
}

/// Adds the columns that are named as cases and population, or within an expression.
void add_implied_columns(RegionRunOptions& options, const std::string& reward) {
  ReadOptions& read = options.read;
  if (options.cases.empty() != options.population.empty())
    throw InvalidArgument("--cases and --population go together");
  if (!options.cases.empty()) {
    if (!read.values.empty()) throw InvalidArgument("--cases takes the place of --values");
    read.values = options.cases + ',' + options.population;
  }
  if (reward.empty()) return;
  const Expression expression(reward);
  const auto quoted = [](const Expression::Node* node) { return '"' + node->name + '"'; };
  if (read.values.empty()) {
    for (const Expression::Node* node : expression.columns())
      read.values += (read.values.empty() ? "" : ",") + quoted(node);
  }
  const std::string classes = expression.class_column();
  if (!classes.empty() && (read.label.empty() || classes != "label")) read.label = classes;
}

RegionRunOptions checked(RegionRunOptions options, const RegionFinderOptions& finder) {
  add_implied_columns(options, finder.expression);
  const ObjectParts parts = parts_of(options);
  const bool reads_columns = !parts.distances || parts.labels || parts.values || parts.weights ||
                             !options.read.keep.empty();
  if (options.inputs.empty() && reads_columns) {
    throw InvalidArgument("name an input file, or - for stdin");
  }
  if (parts.distances && !options.read.columns.empty()) {
    throw InvalidArgument("--distances takes the place of --columns, --metric and --normalize");
  }
  if (!options.inputs.empty() && !reads_columns) {
    throw InvalidArgument(
        "beside --distances, an input serves only --label, --values, --weight and --keep");
  }
  if (!(options.checkpoint_every.value_or(0) >= 0)) {
    throw InvalidArgument("the time between checkpoints must not be negative");
  }
  finder.validate(parts);
  if (parts.distances) options.read.unlisted = Unlisted::none;
  options.read.skip_bad_rows = options.read.skip_bad_rows || finder.skip_bad_rows;
  return options;
}

std::vector<std::string> all_inputs(const RegionRunOptions& options) {
  std::vector<std::string> paths = options.inputs;
  paths.push_back(options.distances);
  return paths;
}

}  // namespace

void RegionRunOptions::read_like(const RegionResult& earlier) {
  read.columns = earlier.request.columns;
  read.values = earlier.request.values;
  read.label = earlier.request.label;
  distances = earlier.request.distances;
  read.weight = earlier.request.weight;
  read.keep = earlier.request.keep;
  cases = earlier.request.cases;
  population = earlier.request.population;
}

std::optional<RegionResult> load_earlier_regions(const std::string& folder,
                                                 const HostCommunicator& ranks) {
  std::optional<RegionResult> earlier;
  on_each_rank(ranks, [&] {
    if (holds_checkpoint(folder)) {
      earlier = read_region_checkpoint(checkpoint_in(folder));
    } else if (holds_model(folder, Method::clever)) {
      earlier = load_regions(folder);
    }
  });
  const std::int64_t work = earlier ? earlier->model.neighbours() : -1;
  if (ranks.min_of(work) != ranks.max_of(work)) {
    throw IoError("the ranks see different results in " + folder);
  }
  return earlier;
}

RegionRun::RegionRun(RegionRunOptions options, const RegionFinderOptions& finder,
                     const Context& context)
    : given_(std::move(options)),
      options_(checked(given_, finder)),
      finder_(finder),
      context_(context),
      writer_(options_.folder, options_.existing, Method::clever, all_inputs(options_),
              context.ranks) {
  on_first_rank(context.ranks, [&] {
    require_not_input(checkpoint_in(options_.folder), all_inputs(options_));
    if (options_.existing == Existing::refuse && holds_checkpoint(options_.folder)) {
      throw InvalidArgument(
          printable(options_.folder) +
          " holds an unfinished search; --resume carries it on, and --force starts afresh");
    }
  });
}

ObjectTable RegionRun::read() try {
  const Stopwatch watch;
  const ObjectParts parts = parts_of(options_);
  ObjectTable table =
      read_objects({options_, parts, finder_.metric, finder_.spread_for(parts), context_});
  read_seconds_ = watch.seconds();
  return table;
} catch (const UnknownColumn& error) {
  if (finder_.expression.empty()) throw;
  const Expression expression(finder_.expression);
  for (const auto& nodes : {expression.columns(), expression.classes()}) {
    const auto node = std::ranges::find(nodes, error.name, &Expression::Node::name);
    if (node != nodes.end())
      throw InvalidArgument(expression.message_at((*node)->first, error.what()));
  }
  throw;
}

ColumnRequest RegionRun::request() const {
  const ReadOptions& read = given_.read;
  return {read.columns, read.values, read.label,   given_.distances,
          read.weight,  read.keep,   given_.cases, given_.population};
}

Checkpoints<RegionResult> RegionRun::checkpoints() const {
  // The timer counts neighbours where it would count a stream's rows.
  const auto timer = std::make_shared<CheckpointTimer>(options_.checkpoint_every, -1);
  const auto is_due = [timer] { return timer->is_due(timer->rows() + 1); };
  const auto save = [this, timer](RegionResult search) {
    const Stopwatch watch;
    const std::int64_t neighbours = search.model.neighbours();
    search.request = request();
    // Within a long iteration there is nothing new to save.
    if (neighbours != timer->rows()) {
      on_first_rank(context_.ranks,
                    [&] { write_region_checkpoint(search, checkpoint_in(options_.folder)); });
    }
    // Ranks wait for each other at a checkpoint, so their timers must keep in step.
    timer->saved(neighbours, context_.ranks.max_of(watch.seconds()));
  };
  return {is_due, save};
}

void RegionRun::save(RegionResult& result) const {
  const ReadOptions& read = options_.read;
  result.request = request();
  result.run.files = input_files(options_.inputs, read);
  result.run.label = read.label;
  result.run.weight = read.weight;
  result.run.skip_bad_rows = read.skip_bad_rows;
  result.run.seconds.read = read_seconds_;
  result.run.seconds.total = age_.seconds();
  writer_.save(result);
  on_first_rank(context_.ranks, [&] {
    const std::string path = checkpoint_in(options_.folder);
    if (holds_checkpoint(options_.folder) && std::remove(path.c_str()) != 0) {
      fail_with_errno("cannot remove " + printable(path));
    }
  });
}

}  // namespace shoal::io
