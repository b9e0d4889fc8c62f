#include "named_search.hpp"

#include <numeric>

#include "clever/medoid_start.hpp"
#include "named_fitness.hpp"
#include "region_points.hpp"
#include "region_statistics.hpp"
#include "significance.hpp"

namespace shoal::detail {
namespace {

/// Returns the start of k-medoids on few objects, or nothing.
std::vector<std::int64_t> start_of_medoids(const PreparedSearch& search, const ObjectTable& table) {
  const RegionResult& result = search.result;
  const std::int64_t count = result.rows.all_objects;
  if (count > climb::most_objects_of_medoid_start || *result.options.regions >= count ||
      !search.control.resume.empty())
    return {};
  std::vector<std::int64_t> all(count);
  std::iota(all.begin(), all.end(), 0);
  const auto [objects, metric] = search.named_space();
  std::vector<double> costs = distances_among(search.exec, objects, metric, all);
  const std::vector<double> weights =
      table.parts.weights
          ? result.rows.collect<double>(
                all, 1, [&](std::int64_t own, auto&&...) { return std::array{table.weights[own]}; })
          : std::vector<double>(count, 1);
  const double limit =
      climb::fitness_data_of(search.exec, objects, metric, result.options).distance_limit;
  for (auto cost = costs.begin(); cost != costs.end();) {
    for (const double weight : weights) *cost = std::min(*cost, limit) * weight, ++cost;
  }
  return climb::medoid_start(costs, static_cast<int>(count), *result.options.regions);
}

void warn_of_cases_without_population(const ObjectTable& table, const Diagnostics& diagnostics) {
  std::int64_t count = 0;
  for (std::int64_t i = 0; i < table.values.rows; ++i)
    count += table.values.row(i).front() > 0 && table.values.row(i).back() == 0 ? 1 : 0;
  count = table.rows.shards.sum_of(count);
  if (count > 0)
    diagnostics.warn("left out the cases of " + counted(count, "row") + " with a population of 0");
}

}  // namespace

void take_regions(const PreparedSearch& search, const CleverResult& found) {
  RegionResult& result = search.result;
  result.model = static_cast<const CleverModel&>(found);
  result.object_regions = to_vector(search.exec, found.labels);
  result.sites.points = points_of(search.exec, search.points, result, found.best().representatives);
  result.sites.regions.resize(found.regions.size());
  std::iota(result.sites.regions.begin(), result.sites.regions.end(), 0);
}

void run_named(PreparedSearch& search, ObjectTable& table, const Context& context) {
  RegionResult& result = search.result;
  const bool has_cases = result.fitness == FitnessKind::hotspot && table.parts.cases;
  if (has_cases) warn_of_cases_without_population(table, context.diagnostics);
  // An expression may well be about extreme values, so it loses only those that would round away
  // the others.
  const double widths = result.fitness == FitnessKind::expression ? 1e4 : 1;
  const WildValues wild =
      has_cases ? WildValues()
                : WildValues(table, *result.options.min_size, widths, context.diagnostics);
  std::optional<ShuffledSample> sample;
  if (can_be_tested(result.fitness) && result.permutations != 0 && !has_cases)
    sample.emplace(search.exec, table, wild);
  const Matrix<const double> values = move_to_device(search.exec, table.values);
  const Attributes attributes{wild.tamed(search.exec, values),
                              upload(search.exec, "shoal::clever::labels", table.labels)};

  if (result.fitness == FitnessKind::hotspot) {
    take_hot_spots(search, attributes, sample ? &*sample : nullptr, context);
  } else {
    if (result.fitness == FitnessKind::medoids)
      search.control.start = start_of_medoids(search, table);
    take_regions(search, with_named_fitness(result, attributes, [&]<class F>(F& fitness) {
                   CleverResult found = search.run_compiled(fitness);
                   if constexpr (UsesDistance<F>) {
                     const auto is_limited = [&](const Region& region) {
                       return region.statistics[0] * static_cast<double>(region.size) >=
                              fitness.limit;
                     };
                     if (fitness.is_limited && std::ranges::any_of(found.regions, is_limited)) {
                       context.diagnostics.warn(
                           "some rows are out of reach of every representative, so their regions' "
                           "distances are understated; more regions would reach them");
                     }
                   }
                   return found;
                 }));
    if (sample && !result.model.interrupted) test_regions(search, *sample, context);
  }
  restate_statistics(search, values);
}

}  // namespace shoal::detail
