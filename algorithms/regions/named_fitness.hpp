#pragma once

#include <shoal/fitnesses.hpp>
#include <shoal/region_result.hpp>

#include "clever/expression_fitness.hpp"

namespace shoal::detail {

/// Returns use(fitness) for the fitness of CLEVER that the result names, with the reward that it
/// has.
template <class Use>
auto with_named_fitness(const RegionResult& result, const Attributes& attributes, const Use& use) {
  const auto call = [&](auto fitness) { return use(fitness); };
  const RewardOptions& reward = result.reward;
  switch (result.fitness) {
    case FitnessKind::purity:
      return call(Purity(attributes.labels, reward));
    case FitnessKind::variance:
      return call(Variance(attributes.values, reward));
    case FitnessKind::compactness:
      return call(Compactness(reward));
    case FitnessKind::colocation:
      return call(Colocation(attributes.values, reward));
    case FitnessKind::correlation:
      return call(Correlation(attributes.values, reward));
    case FitnessKind::regression:
      return result.contrasts_fits() ? call(RegressionContrast(attributes.values))
                                     : call(Regression(attributes.values, reward));
    case FitnessKind::medoids:
      return call(Medoids());
    case FitnessKind::expression: {
      ExpressionSource source{Expression(result.expression), result.values, result.classes,
                              attributes};
      return call(ExpressionFitness(source));
    }
    case FitnessKind::hotspot:
    case FitnessKind::custom:
      break;
  }
  throw InvalidArgument(
      "a fitness of your own has no name to choose it by; give its type to find()");
}

}  // namespace shoal::detail
