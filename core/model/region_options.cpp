#include <algorithm>
#include <shoal/errors.hpp>
#include <shoal/region_options.hpp>
#include <tuple>

namespace shoal {
namespace {

using enum FitnessKind;

bool takes_values(FitnessKind fitness) {
  switch (fitness) {
    case variance:
    case colocation:
    case correlation:
    case regression:
      return true;
    case purity:
    case compactness:
    case medoids:
    case custom:
      break;
  }
  return false;
}

void check_fitness(const RegionFinderOptions& options, ObjectParts parts) {
  const FitnessKind kind = options.fitness_for(parts);
  const bool has_reward = options.reward.threshold || options.reward.nu || options.reward.beta;
  if (kind == custom && has_reward) {
    throw InvalidArgument(
        "a fitness of your own takes its reward from its type, not from the options");
  }
  if (kind == custom) return;
  const std::string option = "--fitness " + std::string(name_of(kind));
  if (takes_values(kind) != parts.values) {
    throw InvalidArgument(option + (parts.values ? " takes no --values" : " needs --values"));
  }
  if (kind == purity && !parts.labels) throw InvalidArgument(option + " needs --label");
  if (kind != medoids) return;
  if (!options.search.regions) throw InvalidArgument(option + " needs --regions");
  if (has_reward) {
    throw InvalidArgument(option + " takes no --threshold, --nu or --beta");
  }
}

}  // namespace

std::vector<std::string> statistic_names(FitnessKind fitness, const std::vector<Column>& values) {
  const std::vector<std::string> titles = column_titles(values);
  std::vector<std::string> names;
  switch (fitness) {
    case purity:
      return {"class", "purity"};
    case variance:
      return {"mean", "variance", "variance_ratio"};
    case compactness:
    case medoids:
      return {"mean_distance"};
    case colocation:
      names = {"strength"};
      for (const std::string& title : titles) names.push_back("sign_" + title);
      break;
    case correlation:
      names = {"mean_abs_r"};
      for (std::size_t a = 1; a < titles.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b) names.push_back("r_" + titles[b] + '_' + titles[a]);
      }
      break;
    case regression:
      names = {"r_squared", "intercept"};
      for (std::size_t a = 1; a < titles.size(); ++a) names.push_back("slope_" + titles[a]);
      break;
    case custom:
      break;
  }
  return names;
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
  search.validate();
  reward.validate();
  check_fitness(*this, parts);
}

FitnessKind RegionFinderOptions::fitness_for(ObjectParts parts) const {
  if (fitness) return *fitness;
  if (parts.values) return variance;
  if (parts.labels) return purity;
  return search.regions ? medoids : compactness;
}

Spread RegionFinderOptions::spread_for(ObjectParts parts) const {
  return spread.value_or(parts.distances ? Spread::runs : Spread::objects);
}

CleverOptions RegionFinderOptions::search_for(FitnessKind kind, std::int64_t objects) const {
  CleverOptions settled = search;
  // On few objects a run takes only a moment, and depends the most on its start.
  constexpr std::int64_t objects_of_all_runs = 10'000;
  constexpr std::int64_t most_restarts = 10;
  if (!search.restarts && !search.race) {
    settled.restarts = std::clamp<std::int64_t>(
        objects_of_all_runs / std::max<std::int64_t>(objects, 1), 1, most_restarts);
  }
  // Total distance is smooth, so single short moves reach a good solution soonest.
  settled.neighbourhood =
      kind == medoids ? search.neighbourhood.value_or(1) : search.most_operators();
  settled.local = kind == medoids ? search.local.value_or(0.8) : search.local_share();
  return settled;
}

}  // namespace shoal
