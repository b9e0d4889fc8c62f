#include <shoal/clever.hpp>

#include "expression_fitness.hpp"

namespace shoal::detail::climb {

template <class F>
CleverResult run_compiled(const ExecutionSpace& exec, const Objects& objects,
                          const AnyMetric& metric, F& fitness, const CleverOptions& options,
                          const CleverControl& control) {
  return run(exec, objects, metric, fitness, options, control);
}

#define SHOAL_COMPILE(F)                                                                          \
  template CleverResult run_compiled(const ExecutionSpace&, const Objects&, const AnyMetric&, F&, \
                                     const CleverOptions&, const CleverControl&)

SHOAL_COMPILE(Purity);
SHOAL_COMPILE(Compactness);
SHOAL_COMPILE(Medoids);
SHOAL_COMPILE(Colocation);
SHOAL_COMPILE(Variance);
SHOAL_COMPILE(Correlation);
SHOAL_COMPILE(Regression);
SHOAL_COMPILE(RegressionContrast);
SHOAL_COMPILE(ExpressionFitness);

}  // namespace shoal::detail::climb
