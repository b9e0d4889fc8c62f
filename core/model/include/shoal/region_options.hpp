#pragma once

#include <shoal/clever_model.hpp>
#include <shoal/enum_names.hpp>
#include <shoal/geometry.hpp>
#include <shoal/scaling.hpp>

namespace shoal {

/// The fitnesses that can be chosen by name. A result has `custom` if it came from a type of the
/// caller's, and `expression` if its reward was written as one.
enum class FitnessKind : std::uint8_t {
  purity,
  variance,
  compactness,
  colocation,
  correlation,
  regression,
  medoids,
  custom,
  hotspot,
  expression
};

constexpr auto names_of(FitnessKind /*any*/) {
  using enum FitnessKind;
  return std::to_array<EnumName<FitnessKind>>({{purity, "purity"},
                                               {variance, "variance"},
                                               {compactness, "compactness"},
                                               {colocation, "colocation"},
                                               {correlation, "correlation"},
                                               {regression, "regression"},
                                               {medoids, "medoids"},
                                               {custom, "custom"},
                                               {hotspot, "hotspot"},
                                               {expression, "expression"}});
}

[[nodiscard]] constexpr bool can_be_chosen(FitnessKind fitness) {
  return fitness != FitnessKind::custom && fitness != FitnessKind::expression;
}

/// Tells whether a fitness looks at values or labels, which a test of significance can shuffle.
[[nodiscard]] bool can_be_tested(FitnessKind fitness);

/// Says on which side of the overall level a hot spot lies.
enum class Direction : std::uint8_t { high, low, both };

constexpr auto names_of(Direction /*any*/) {
  using enum Direction;
  return std::to_array<EnumName<Direction>>({{high, "high"}, {low, "low"}, {both, "both"}});
}

/// The likelihoods of a hot spot: of a mean, of cases in a population, and of a class among rows.
enum class HotspotModel : std::uint8_t { normal, poisson, bernoulli };

constexpr auto names_of(HotspotModel /*any*/) {
  using enum HotspotModel;
  return std::to_array<EnumName<HotspotModel>>(
      {{normal, "normal"}, {poisson, "poisson"}, {bernoulli, "bernoulli"}});
}

/// Says which parts the objects of a search have.
struct ObjectParts {
  bool values = false;
  bool labels = false;
  bool distances = false;  ///< a matrix, in place of coordinates
  bool weights = false;
  bool cases = false;  ///< whether the values are two columns, of cases and of population
};

/// The options of `shoal clever`, with the same defaults.
struct RegionFinderOptions {
  /// Without it: hotspot if there are cases, a class or a direction, or else variance if there are
  /// values, or else purity if there are labels, or else medoids if search.regions is given, or
  /// else compactness.
  std::optional<FitnessKind> fitness;
  /// Without it: haversine for columns named latitude and longitude, and otherwise euclidean.
  std::optional<MetricKind> metric;
  /// The default is `automatic`, or `none` with a metric of the caller's.
  std::optional<Normalization> normalize;
  /// It is for a fitness that is chosen by name. A type of your own has its own reward.
  RewardOptions reward;
  /// Unless it gives restarts or a race, the search is an evolution that suits the number of
  /// objects.
  CleverOptions search;
  /// The search ends after this many seconds, with its best solution.
  std::optional<double> time_limit;
  /// Without it, ranks share out the objects, or the runs if the distances are given.
  std::optional<Spread> spread;
  /// Skips places that are off the globe, and allows any share of missing values.
  bool skip_bad_rows = false;
  /// A region's reward in place of a fitness, such as "max(0, mean(a * b) - 1) * size^1.2".
  std::string expression;
  /// These two are for `hotspot`. The default direction is `high`. With a class, it looks at the
  /// share of the labels that have that name.
  std::optional<Direction> direction;
  std::string class_name;
  /// The number of shuffles behind the p-values, or 0 for none. By default there are from 39 to
  /// 999, as many as it takes to tell which regions stand out.
  std::optional<int> permutations;

  /// Throws InvalidArgument if an option is out of range, or does not go with these objects.
  void validate(ObjectParts parts) const;

  /// These return what is in force.
  [[nodiscard]] FitnessKind fitness_for(ObjectParts parts) const;
  [[nodiscard]] HotspotModel model_for(ObjectParts parts) const;
  [[nodiscard]] Spread spread_for(ObjectParts parts) const;
  [[nodiscard]] CleverOptions search_for(ObjectParts parts, std::int64_t objects) const;
};

}  // namespace shoal
