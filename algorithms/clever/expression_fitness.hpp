#pragma once

#include <shoal/fitness.hpp>
#include <shoal/schema.hpp>

#include "expression_program.hpp"

namespace shoal::detail {

/// Holds the objects' columns that a fitness may look at.
struct Attributes {
  Matrix<const double> values;
  Vector<const int> labels;
};

/// Returns the number of the class of that name, or throws InvalidArgument with `failure` and a
/// list of the classes.
[[nodiscard]] int class_number(const std::vector<std::string>& classes, const std::string& name,
                               const std::string& failure);

/// Holds what an ExpressionFitness keeps on the host.
struct ExpressionSource {
  Expression expression;
  std::vector<Column> columns;
  std::vector<std::string> classes;
  Attributes attributes;
  std::vector<std::vector<Instruction>> aggregates;  ///< prepare() compiles these
};

/// Rewards a region as an expression says. Each object's terms are computed once, in prepare(). A
/// region for which the expression has no finite value earns nothing.
class ExpressionFitness {
 public:
  /// The source must outlive the fitness.
  explicit ExpressionFitness(ExpressionSource& source) : source_(&source) {}

  std::vector<double> prepare(const FitnessData& data);
  KOKKOS_FUNCTION void statistics(std::int64_t object, Terms terms) const {
    for (int t = 0; t < terms_.extent_int(1); ++t) terms.add(t, terms_(object, t));
  }
  [[nodiscard]] KOKKOS_FUNCTION const void* data_of(std::int64_t object) const {
    return &terms_(object, 0);
  }
  [[nodiscard]] KOKKOS_FUNCTION double reward(Sums sums) const {
    const double value = value_of({reward_.data(), reward_.extent_int(0)}, sums);
    return Kokkos::isfinite(value) ? value : 0;
  }
  /// Gives the value of each aggregate.
  [[nodiscard]] std::vector<double> describe(Sums sums) const;

 private:
  KOKKOS_FUNCTION static double value_of(const Program& program, Sums sums) {
    return program.run([&](Operation operation, int term) {
      return operation == Operation::size ? sums.size() : sums[term];
    });
  }

  ExpressionSource* source_;
  Matrix<double> terms_;
  Vector<Instruction> reward_;
};

}  // namespace shoal::detail
