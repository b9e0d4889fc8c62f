#include <algorithm>
#include <cmath>
#include <shoal/errors.hpp>
#include <shoal/expression.hpp>
#include <shoal/region_options.hpp>
#include <tuple>

namespace shoal {
namespace {

using enum FitnessKind;

bool takes_values(FitnessKind fitness) {
  return fitness == variance || fitness == colocation || fitness == correlation ||
         fitness == regression;
}

void require(bool holds, const std::string& message) {
  if (!holds) throw InvalidArgument(message);
}

void check_hotspot(const RegionFinderOptions& options, ObjectParts parts) {
  require(parts.values == options.class_name.empty(),
          "--fitness hotspot needs one of these: --values COL, --cases COL with --population COL, "
          "or --label COL with --class NAME");
  require(options.class_name.empty() || parts.labels, "--class needs --label");
  require(!parts.cases || !parts.weights, "--cases and --population take the place of --weight");
  require(!options.search.regions,
          "--fitness hotspot finds the number of regions; leave out --regions");
}

void check_fitness(const RegionFinderOptions& options, ObjectParts parts) {
  const FitnessKind kind = options.fitness_for(parts);
  require(kind == hotspot || !(parts.cases || options.direction || !options.class_name.empty()),
          "--cases, --population, --class and --direction go only with --fitness hotspot");
  require((kind == expression) != options.expression.empty(), "give either --reward or --fitness");
  const std::string option = kind == custom       ? "a fitness of your own"
                             : kind == expression ? "--reward"
                                                  : "--fitness " + std::string(name_of(kind));
  const bool has_form = kind != custom && kind != expression && kind != hotspot && kind != medoids;
  require(has_form || !options.reward.any_is_given(),
          option + " takes no --threshold, --nu or --beta");
  require(can_be_tested(kind) || options.permutations.value_or(0) == 0,
          option + " has no values or labels for --permutations to shuffle");
  if (kind == hotspot) return check_hotspot(options, parts);
  if (kind == expression) std::ignore = Expression(options.expression);
  if (kind == custom || kind == expression) return;
  require(takes_values(kind) == parts.values,
          option + (parts.values ? " takes no --values" : " needs --values"));
  require(kind != purity || parts.labels, option + " needs --label");
  require(kind != medoids || options.search.regions, option + " needs --regions");
  require(kind != medoids || options.search.min_size.value_or(1) == 1,
          option + " takes no --min-size");
}

/// Among fewer objects a search finds any pattern by chance, or takes one wild value for a region.
int usual_min_size(std::int64_t objects) {
  constexpr double least = 5;
  constexpr double most = 30;
  const auto count = static_cast<double>(objects);
  return static_cast<int>(
      std::max(std::min(std::clamp(std::sqrt(count) / 4, least, most), count / 4), 1.0));
}

/// Few objects have few good solutions to choose among, and many make each run slow.
int usual_runs(std::int64_t objects) {
  constexpr std::int64_t objects_of_all_runs = 1'500'000;
  return static_cast<int>(
      std::clamp<std::int64_t>(objects_of_all_runs / std::max<std::int64_t>(objects, 1), 1,
                               std::clamp<std::int64_t>(objects / 100, 16, 64)));
}

}  // namespace

bool can_be_tested(FitnessKind fitness) {
  return takes_values(fitness) || fitness == purity || fitness == hotspot || fitness == expression;
}

void RegionFinderOptions::validate(ObjectParts parts) const {
  if (parts.distances && (metric || normalize)) {
    throw InvalidArgument("--distances takes the place of --columns, --metric and --normalize");
  }
  if (parts.distances && spread == Spread::objects) {
    throw InvalidArgument("--distances cannot be sharded; leave out --spread objects");
  }
  if (metric == MetricKind::given) throw InvalidArgument("the metric \"given\" needs --distances");
  if (!(time_limit.value_or(0) >= 0)) throw InvalidArgument("--time-limit cannot be negative");
  std::ignore = normalization_for(metric, normalize);
  require(permutations.value_or(0) >= 0, "--permutations cannot be negative");
  search.validate();
  reward.validate();
  check_fitness(*this, parts);
}

FitnessKind RegionFinderOptions::fitness_for(ObjectParts parts) const {
  if (fitness) return *fitness;
  if (!this->expression.empty()) return FitnessKind::expression;
  if (parts.cases || direction || !class_name.empty()) return hotspot;
  if (parts.values) return variance;
  if (parts.labels) return purity;
  return search.regions ? medoids : compactness;
}

Spread RegionFinderOptions::spread_for(ObjectParts parts) const {
  return spread.value_or(parts.distances ? Spread::runs : Spread::objects);
}

HotspotModel RegionFinderOptions::model_for(ObjectParts parts) const {
  if (parts.cases) return HotspotModel::poisson;
  return class_name.empty() ? HotspotModel::normal : HotspotModel::bernoulli;
}

CleverOptions RegionFinderOptions::search_for(ObjectParts parts, std::int64_t objects) const {
  const FitnessKind kind = fitness_for(parts);
  CleverOptions settled = search;
  if (!search.restarts && !search.race) {
    // Medoids gets a start of its own that is nearly the best, and hotspot has its own search.
    constexpr int least_runs_to_evolve = 4;
    const int runs = kind == medoids || kind == hotspot ? 1 : usual_runs(objects);
    settled.evolve = search.evolve || runs >= least_runs_to_evolve;
    settled.restarts = settled.evolve ? std::max(runs, least_runs_to_evolve) : 1;
  }
  // Single short moves reach a good solution soonest.
  const bool hurries = kind == medoids || settled.evolve;
  settled.neighbourhood = hurries ? search.neighbourhood.value_or(1) : search.most_operators();
  settled.local = hurries ? search.local.value_or(0.8) : search.local_share();
  settled.min_size =
      search.min_size.value_or(can_be_tested(kind) && !parts.cases ? usual_min_size(objects) : 1);
  return settled;
}

}  // namespace shoal
