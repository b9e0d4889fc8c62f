#pragma once

#include <shoal/clever_model.hpp>
#include <shoal/enum_names.hpp>
#include <shoal/geometry.hpp>
#include <shoal/scaling.hpp>

namespace shoal {

/// The fitnesses of fitnesses.hpp, which can be chosen by name. A result has `custom` if it came
/// from a type of the caller's.
enum class FitnessKind : std::uint8_t {
  purity,
  variance,
  compactness,
  colocation,
  correlation,
  regression,
  medoids,
  custom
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
                                               {custom, "custom"}});
}

[[nodiscard]] constexpr bool can_be_chosen(FitnessKind fitness) {
  return fitness != FitnessKind::custom;
}

/// Returns the titles of the numbers with which a built-in fitness describes a region.
[[nodiscard]] std::vector<std::string> statistic_names(FitnessKind fitness,
                                                       const std::vector<Column>& values);

/// Says which parts the objects of a search have.
struct ObjectParts {
  bool values = false;
  bool labels = false;
  bool distances = false;  ///< a matrix, in place of coordinates
  bool weights = false;
};

/// The options of `shoal clever`, with the same defaults.
struct RegionFinderOptions {
  /// Without it: variance if there are values, or else purity if there are labels, or else medoids
  /// if search.regions is given, or else compactness.
  std::optional<FitnessKind> fitness;
  /// Without it: haversine for columns named latitude and longitude, and otherwise euclidean.
  std::optional<MetricKind> metric;
  /// The default is `automatic`, or `none` with a metric of the caller's.
  std::optional<Normalization> normalize;
  /// It is for a fitness that is chosen by name. A type of your own has its own reward.
  RewardOptions reward;
  /// Where it gives none, few objects get up to ten restarts, and medoids gets single short moves.
  CleverOptions search;
  /// The search ends after this many seconds, with its best solution.
  std::optional<double> time_limit;
  /// Without it, ranks share out the objects, or the runs if the distances are given.
  std::optional<Spread> spread;
  /// Skips places that are off the globe, and allows any share of missing values.
  bool skip_bad_rows = false;

  /// Throws InvalidArgument if an option is out of range, or does not go with these objects.
  void validate(ObjectParts parts) const;

  /// These return what is in force.
  [[nodiscard]] FitnessKind fitness_for(ObjectParts parts) const;
  [[nodiscard]] Spread spread_for(ObjectParts parts) const;
  [[nodiscard]] CleverOptions search_for(FitnessKind kind, std::int64_t objects) const;
};

}  // namespace shoal
