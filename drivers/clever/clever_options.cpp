#include "clever/clever_options.hpp"

#include <shoal/errors.hpp>
#include <shoal/io/result_folder.hpp>

namespace shoal::cli {
namespace {

constexpr const char* introduction = R"(usage: shoal clever INPUT... -o DIR [options]

Divides the rows into regions, each around a representative row, so that the regions' rewards add
up to the most. An interrupt ends the search, and writes the best solution so far.)";

void add_data_options(CommandLine& line, CleverCall& call) {
  line.section("Data");
  line.option("output,o", "DIR", call.output, "the folder for the result");
  line.option(
      "columns", "LIST", call.read.columns,
      "the coordinates: names, numbers from 1 and ranges (default: the other numeric ones)");
  line.option("label", "COL", call.read.label, "a column of classes");
  line.option("values", "LIST", call.read.values, "the columns that the fitness looks at");
  line.choice("metric", distance_names, call.metric,
              "euclidean, manhattan, or haversine (the default for latitude and longitude)");
  line.option("distances", "FILE", call.distances, "a square matrix, instead of coordinates");
  line.choice("normalize", normalization_names, call.normalize,
              "none, minmax or zscore (default: none, unless one column dominates)");
  line.section("Fitness: the sum of (interest - T)^V * size^B (each has its own defaults)");
  line.choice("fitness", fitness_names, call.fitness,
              "purity (of --label); variance, colocation, correlation or regression (of --values, "
              "the response first); compactness; medoids (with --regions)");
  line.option("threshold", "T", call.reward.threshold, "the interest at which rewards start");
  line.option("nu", "V", call.reward.nu, "higher favours more interesting regions");
  line.option("beta", "B", call.reward.beta, "higher favours fewer and larger regions");
}

void add_search_options(CommandLine& line, CleverCall& call) {
  CleverOptions& search = call.search;
  line.section("Search");
  line.option("initial-regions", "K", search.initial_regions, "the regions to start with");
  line.option("regions", "K", search.regions, "hold the number of regions at K");
  line.option("samples", "P", search.samples, "neighbours in an iteration");
  line.option("resample", "Q", search.resample, "try P * Q more before giving up");
  line.option("neighbourhood", "S", search.neighbourhood,
              "the most operators in a neighbour; for medoids, 1");
  line.option("max-iterations", "N", search.max_iterations, "of each run");
  line.option("insert", "W", search.insert, "the probability of inserting a representative");
  line.option("delete", "W", search.remove, "of deleting one");
  line.option("replace", "W", search.replace, "of replacing one");
  line.option("local", "W", search.local,
              "the share of replacements from the same region; for medoids, 0.8");
  line.option("restarts", "R", search.restarts,
              "runs to take the best of (default: 10,000 / rows, from 1 to 10; in a race, 16)");
  line.flag("race", search.race, "drop the worse half of the runs each time their length doubles");
  line.choice("spread", spread_names, call.spread,
              "what MPI ranks share out: objects (the default), or runs (for --distances)");
  line.option("time-limit", "T", call.time_limit, "end the search after T seconds");
  line.flag("resume", call.resume, "carry on from the result in DIR, with its options");
}

/// Sets what the arguments give, and leaves the rest.
bool parse_over(const Arguments& arguments, CleverCall& call) {
  CommandLine line(introduction,
                   "shoal clever quakes.csv --columns latitude,longitude --fitness variance "
                   "--values depth -o result");
  add_data_options(line, call);
  add_search_options(line, call);
  add_text_options(line, call.read);
  if (!parse_with_common(line, arguments, call.common)) return false;
  call.inputs = line.operands();
  call.search.seed = call.common.seed;
  if (line.was_given("regions") && line.was_given("initial-regions")) {
    throw InvalidArgument(
        "--regions is also the number to start with; leave out --initial-regions");
  }
  return true;
}

CleverCall call_that_made(const io::SavedRegions& saved) {
  CleverCall call;
  call.read.columns = saved.column_list;
  call.read.values = saved.value_list;
  call.read.label = saved.label;
  call.distances = saved.distances;
  if (saved.distances.empty()) {
    call.metric = static_cast<Distance>(parse_choice(saved.metric, distance_names));
    call.normalize = saved.scaling.method;
  }
  call.fitness = static_cast<FitnessKind>(parse_choice(saved.fitness, fitness_names));
  call.reward = saved.reward;
  call.search = saved.options;
  call.common.seed = saved.options.seed;
  call.earlier = saved;
  return call;
}

FitnessKind implied_fitness(const CleverCall& call) {
  if (!call.read.values.empty()) return FitnessKind::variance;
  if (!call.read.label.empty()) return FitnessKind::purity;
  return call.search.regions ? FitnessKind::medoids : FitnessKind::compactness;
}

void check_fitness(const CleverCall& call) {
  using enum FitnessKind;
  const FitnessKind kind = *call.fitness;
  const std::string fitness = "--fitness " + std::string(fitness_names.at(static_cast<int>(kind)));
  const bool takes_values = kind != purity && kind != compactness && kind != medoids;
  if (takes_values == call.read.values.empty()) {
    throw InvalidArgument(fitness + (takes_values ? " needs --values" : " takes no --values"));
  }
  if (kind == purity && call.read.label.empty()) throw InvalidArgument(fitness + " needs --label");
  if (kind == medoids && !call.search.regions) throw InvalidArgument(fitness + " needs --regions");
  if (kind == medoids && (call.reward.threshold || call.reward.nu || call.reward.beta)) {
    throw InvalidArgument(fitness + " takes no --threshold, --nu or --beta");
  }
}

void check(const CleverCall& call) {
  const bool reads_columns =
      call.distances.empty() || !call.read.label.empty() || !call.read.values.empty();
  if (call.inputs.empty() && reads_columns)
    throw InvalidArgument("name an input file, or - for stdin");
  if (call.output.empty()) throw InvalidArgument("name a folder for the result with -o DIR");
  if (!call.distances.empty() && (call.metric || call.normalize || !call.read.columns.empty())) {
    throw InvalidArgument("--distances takes the place of --columns, --metric and --normalize");
  }
  if (!call.inputs.empty() && !reads_columns) {
    throw InvalidArgument("beside --distances, an input serves only --label and --values");
  }
  if (!call.distances.empty() && call.spread == Spread::objects) {
    throw InvalidArgument("--distances cannot be sharded; leave out --spread objects");
  }
  if (call.time_limit.value_or(0) < 0) throw InvalidArgument("--time-limit cannot be negative");
  call.search.validate();
  call.reward.validate();
  check_fitness(call);
}

}  // namespace

std::optional<CleverCall> parse_clever(const Arguments& arguments) {
  CleverCall call;
  if (!parse_over(arguments, call)) return {};
  if (call.resume && io::holds_model(call.output, io::Method::clever)) {
    call = call_that_made(io::read_clever_result(call.output));
    parse_over(arguments, call);
  }
  if (!call.fitness) call.fitness = implied_fitness(call);
  if (call.fitness == FitnessKind::medoids && !call.earlier) {
    // Total distance is smooth, so single short moves reach a good solution soonest.
    call.search.neighbourhood = 1;
    call.search.local = 0.8;
    parse_over(arguments, call);
  }
  if (!call.distances.empty()) call.read.unlisted = io::Unlisted::none;
  if (!call.spread) call.spread = call.distances.empty() ? Spread::objects : Spread::runs;
  check(call);
  return call;
}

std::vector<std::string> statistic_names(FitnessKind fitness,
                                         const std::vector<io::Column>& values) {
  using enum FitnessKind;
  if (fitness == purity) return {"class", "purity"};
  if (fitness == variance) return {"mean", "variance", "variance_ratio"};
  if (fitness == compactness || fitness == medoids) return {"mean_distance"};
  std::vector<std::string> names = {fitness == colocation ? "strength" : "mean_abs_r"};
  if (fitness == regression) names = {"r_squared", "intercept"};
  for (std::size_t a = 0; a < values.size(); ++a) {
    const std::string title = io::column_title(values[a]);
    if (fitness == colocation) names.push_back("sign_" + title);
    if (fitness == regression && a > 0) names.push_back("slope_" + title);
    for (std::size_t b = 0; fitness == correlation && b < a; ++b) {
      names.push_back("r_" + io::column_title(values[b]) + '_' + title);
    }
  }
  return names;
}

}  // namespace shoal::cli
