#include "options/clever_options.hpp"

#include <shoal/each_rank.hpp>

#include "process/job.hpp"

namespace shoal::cli {
namespace {

constexpr const char* introduction = R"(usage: shoal clever INPUT... -o DIR [options]

Divides the rows into regions, each around a representative row, so that the regions' rewards add
up to the most, and says which regions stand out from chance. An interrupt ends the search, and
writes the best solution so far.)";

void add_data_options(CommandLine& line, CleverCall& call) {
  line.section("Data");
  line.option("output,o", "DIR", call.run.folder, "the folder for the result");
  line.option(
      "columns", "LIST", call.run.read.columns,
      "the coordinates: names, numbers from 1 and ranges (default: the other numeric ones)");
  line.option("label", "COL", call.run.read.label, "a column of classes");
  line.option("values", "LIST", call.run.read.values, "the columns that the fitness looks at");
  line.option("weight", "COL", call.run.read.weight,
              "a column that says how many rows each stands for");
  line.option("keep", "LIST", call.run.read.keep, "columns to copy to labels.csv, such as an id");
  line.choice("metric", call.finder.metric,
              "euclidean, manhattan, cosine, or haversine (the default for latitude and longitude)",
              can_be_chosen);
  line.option("distances", "FILE", call.run.distances, "a square matrix, instead of coordinates");
  line.choice("normalize", call.finder.normalize,
              "auto (the default: robust if the units differ), none, robust, minmax or zscore");
  line.section("Fitness: the sum of (interest - T)^V * size^B (each has its own defaults)");
  line.choice(
      "fitness", call.finder.fitness,
      "hotspot; purity (of --label); variance, colocation, correlation or regression (of --values, "
      "the response first); compactness; medoids (with --regions)",
      can_be_chosen);
  line.option("threshold", "T", call.finder.reward.threshold,
              "the interest at which rewards start");
  line.option("nu", "V", call.finder.reward.nu, "higher favours more interesting regions");
  line.option("beta", "B", call.finder.reward.beta, "higher favours fewer and larger regions");
  line.option("reward", "EXPRESSION", call.finder.expression,
              "a reward of your own, such as 'max(0, mean(a * b) - 1) * size^1.2'");
  line.option("min-size", "N", call.finder.search.min_size,
              "smaller regions earn nothing (default: from 5 to 30, by the number of rows)");
  line.option("permutations", "N", call.finder.permutations,
              "shuffles for the p-values, or 0 for none (default: from 39 to 999, as needed)");
  line.section(
      "Hot spots: of the mean of --values, of cases in a population, or of a class of --label");
  line.option("cases", "COL", call.run.cases, "a column of counts");
  line.option("population", "COL", call.run.population, "those at risk, or the expected cases");
  line.option("class", "NAME", call.finder.class_name, "the label whose share is looked at");
  line.choice("direction", call.finder.direction, "high (the default), low or both");
}

void add_search_options(CommandLine& line, CleverCall& call) {
  CleverOptions& search = call.finder.search;
  line.section("Search");
  line.option("initial-regions", "K", search.initial_regions, "the regions to start with");
  line.option("regions", "K", search.regions, "hold the number of regions at K");
  line.option("samples", "P", search.samples, "neighbours in an iteration");
  line.option("resample", "Q", search.resample, "try P * Q more before giving up");
  line.option("neighbourhood", "S", search.neighbourhood,
              "the most operators in a neighbour; for medoids and in an evolution, 1",
              CleverOptions{}.most_operators());
  line.option("max-iterations", "N", search.max_iterations, "of each run");
  line.option("insert", "W", search.insert, "the probability of inserting a representative");
  line.option("delete", "W", search.remove, "of deleting one");
  line.option("replace", "W", search.replace, "of replacing one");
  line.option(
      "local", "W", search.local,
      "the share of replacements from the same region; for medoids and in an evolution, 0.8",
      CleverOptions{}.local_share());
  line.option("restarts", "R", search.restarts,
              "independent runs to take the best of (default: an evolution; in a race, 16)");
  line.flag("evolve", search.evolve, "breed the runs of --restarts from the best earlier ones");
  line.flag("race", search.race, "drop the worse half of the runs each time their length doubles");
  line.choice("spread", call.finder.spread,
              "what MPI ranks share out: objects (the default), or runs (for --distances)");
  line.option("time-limit", "T", call.finder.time_limit, "end the search after T seconds");
  line.option("checkpoint-every", "S", call.run.checkpoint_every,
              "seconds between checkpoints (default: from 1 to 60, as the search ages)");
  line.flag("resume", call.resume,
            "carry on from the checkpoint or result in DIR, with its options");
}

/// Sets what the arguments give, and leaves the rest.
bool parse_over(const Arguments& arguments, CleverCall& call) {
  CommandLine line(introduction,
                   "shoal clever quakes.csv --columns latitude,longitude --fitness variance "
                   "--values depth -o result");
  add_data_options(line, call);
  add_search_options(line, call);
  add_text_options(line, call.run.read);
  if (!parse_with_common(line, arguments, call.common)) return false;
  call.run.inputs = line.operands();
  call.finder.search.seed = call.common.seed;
  if (line.was_given("regions") && line.was_given("initial-regions")) {
    throw InvalidArgument(
        "--regions is also the number to start with; leave out --initial-regions");
  }
  for (const char* name :
       {"initial-regions", "samples", "resample", "neighbourhood", "max-iterations", "insert",
        "delete", "replace", "local", "restarts", "evolve", "race"}) {
    if (line.was_given(name)) call.climbing_option = name;
  }
  return true;
}

CleverCall call_that_made(RegionResult earlier) {
  CleverCall call{.finder = earlier.finder_options()};
  call.run.read_like(earlier);
  call.common.seed = earlier.options.seed;
  call.earlier = std::move(earlier);
  return call;
}

}  // namespace

std::optional<CleverCall> parse_clever(const Arguments& arguments) {
  require_same_call(arguments);
  CleverCall call;
  bool parsed = false;
  on_each_rank(job_ranks(), [&] { parsed = parse_over(arguments, call); });
  if (!parsed) return {};
  require_folder(call.run.folder);
  if (auto earlier =
          call.resume ? io::load_earlier_regions(call.run.folder, job_ranks()) : std::nullopt) {
    call = call_that_made(std::move(*earlier));
    parse_over(arguments, call);
  }
  if (call.common.force || call.earlier) call.run.existing = io::Existing::replace;
  call.run.read = with_common(call.run.read, call.common);
  return call;
}

}  // namespace shoal::cli
