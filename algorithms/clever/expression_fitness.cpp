#include "expression_fitness.hpp"

#include <shoal/detail/clever/fitness_data.hpp>
#include <shoal/limits.hpp>
#include <shoal/text.hpp>

namespace shoal::detail {
namespace {

using Node = Expression::Node;
using Code = std::vector<Instruction>;

Code constant(double number) { return {{Operation::number, number}}; }

Code applied(Operation operation, std::initializer_list<Code> operands) {
  Code code;
  for (const Code& operand : operands) code.insert(code.end(), operand.begin(), operand.end());
  code.push_back({operation, 0});
  return code;
}

Program program_of(const Code& code) { return {code.data(), static_cast<int>(code.size())}; }

/// Writes a term of each object to one column, and returns how many are out of range.
std::int64_t compute_term(const ExecutionSpace& exec, const Attributes& attributes,
                          const Code& code, const Matrix<double>& terms, int column) {
  const Vector<Instruction> instructions = upload(exec, "shoal::clever::expression", code);
  const Program program{instructions.data(), instructions.extent_int(0)};
  const Matrix<const double> values = attributes.values;
  const Vector<const int> labels = attributes.labels;
  std::int64_t faults = 0;
  Kokkos::parallel_reduce(
      "shoal::clever::expression_terms", range(exec, terms.extent_int(0)),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & count) {
        terms(i, column) = program.run([&](Operation operation, int index) {
          return operation == Operation::column ? values(i, index)
                                                : static_cast<double>(labels(i) == index);
        });
        count += Kokkos::abs(terms(i, column)) <= max_coordinate ? 0 : 1;
      },
      faults);
  return faults;
}

/// Turns an expression into code, and lists the terms that a region must sum for it.
class Compiler {
 public:
  Compiler(const ExpressionSource& source, const FitnessData& data)
      : source_(source), data_(data) {}

  std::vector<Code> terms;
  std::vector<double> bounds;

  Code compile(const Node& node) {
    const Code code = code_of(node);
    int depth = 0;
    for (const Instruction& step : code) {
      const Operation operation = step.operation;
      depth += operation <= Operation::sum_of_term ? 1
               : operation <= Operation::exp       ? 0
               : operation <= Operation::equal     ? -1
                                                   : -2;
      // The code around an operand may need this much more of the stack.
      constexpr int spare = 3;
      if (depth > Program::stack_size - spare)
        throw InvalidArgument(message(node, "this is nested too deeply"));
    }
    return code;
  }

 private:
  [[nodiscard]] std::string message(const Node& node, const std::string& problem) const {
    return source_.expression.message_at(node.first, problem);
  }

  Code code_of(const Node& node) {
    const auto operand = [&](int i) { return compile(node.operands[i]); };
    switch (node.operation) {
      case Operation::number:
        return constant(node.number);
      case Operation::column:
        return {{Operation::column, column_of(node)}};
      case Operation::is_class:
        return {{Operation::is_class, static_cast<double>(class_number(
                                          source_.classes, node.class_name, message(node, "")))}};
      case Operation::size:
        return size();
      case Operation::sum:
        return applied(Operation::multiply, {mean(operand(0), node), size()});
      case Operation::mean:
        return mean(operand(0), node);
      case Operation::variance:
        return variance(operand(0), node);
      case Operation::deviation:
        return applied(Operation::sqrt, {variance(operand(0), node)});
      case Operation::covariance:
        return covariance(operand(0), operand(1), node);
      case Operation::correlation:
        return correlation(operand(0), operand(1), node);
      case Operation::z_score:
        return z_score(operand(0), node);
      case Operation::overall:
        return overall(node.operands[0]);
      case Operation::choose:
        return applied(Operation::choose, {operand(0), operand(1), operand(2)});
      default:
        break;
    }
    Code code = operand(0);
    if (node.operands.size() == 1) return applied(node.operation, {code});
    for (int i = 1; i < std::ssize(node.operands); ++i)
      code = applied(node.operation, {code, operand(i)});
    return code;
  }

  [[nodiscard]] double column_of(const Node& node) const {
    for (std::size_t k = 0; k < source_.columns.size(); ++k) {
      if (folded(column_title(source_.columns[k])) == folded(node.name))
        return static_cast<double>(k);
    }
    throw InvalidArgument(
        message(node, excerpt(node.name) + " is not among the columns of values"));
  }

  Moments moments_of(const Code& term, const Node& node) const {
    const auto values =
        allocate<Matrix<double>>(data_.exec, "shoal::clever::term", data_.objects, 1);
    const std::int64_t faults =
        data_.ranks.sum_of(compute_term(data_.exec, source_.attributes, term, values, 0));
    if (faults > 0)
      throw DataError(message(node, "what stands within is not finite, or is over 1e100, in " +
                                        counted(faults, "row")));
    return climb::moments_of(data_.exec, values, data_.ranks, data_.weights).front();
  }

  [[nodiscard]] Code size() const {
    if (!is_overall_) return {{Operation::size, 0}};
    auto all = static_cast<double>(data_.all_objects);
    if (data_.weights.are_given) {
      all *= climb::moments_of(data_.exec,
                               Matrix<const double>(data_.weights.weights, data_.objects, 1),
                               data_.ranks)
                 .front()
                 .mean;
    }
    return constant(all);
  }

  Code mean(const Code& term, const Node& node) {
    if (is_overall_) return constant(moments_of(term, node).mean);
    const auto index = static_cast<std::size_t>(std::ranges::find(terms, term) - terms.begin());
    if (index == terms.size()) {
      const Moments moments = moments_of(term, node);
      terms.push_back(term);
      bounds.push_back(std::max(-moments.min, moments.max));
    }
    return applied(Operation::divide,
                   {{{Operation::sum_of_term, static_cast<double>(index)}}, size()});
  }

  [[nodiscard]] Code centred(const Code& term, const Node& node) const {
    const Moments moments = moments_of(term, node);
    const bool is_centred = std::abs(moments.mean) < 1e-12 * moments.deviation();
    return is_centred ? term : applied(Operation::subtract, {term, constant(moments.mean)});
  }

  [[nodiscard]] Code z_score(const Code& term, const Node& node) const {
    const Moments moments = moments_of(term, node);
    const double per_deviation =
        moments.m2 > 0 ? std::sqrt(static_cast<double>(moments.count) / moments.m2) : 0;
    return applied(Operation::multiply, {centred(term, node), constant(per_deviation)});
  }

  Code covariance(const Code& first, const Code& second, const Node& node) {
    const Code a = centred(first, node);
    const Code b = centred(second, node);
    return applied(Operation::subtract,
                   {mean(applied(Operation::multiply, {a, b}), node),
                    applied(Operation::multiply, {mean(a, node), mean(b, node)})});
  }

  /// A variance so small that rounding could have made it counts as zero.
  Code variance(const Code& term, const Node& node) {
    const Moments moments = moments_of(term, node);
    const double widest = std::max(moments.max - moments.mean, moments.mean - moments.min);
    const double noise =
        8 * data_.resolution * widest * widest * data_.weights.heaviest / data_.weights.lightest;
    const Code value = covariance(term, term, node);
    return applied(Operation::multiply,
                   {value, applied(Operation::less, {constant(noise), value})});
  }

  Code correlation(const Code& a, const Code& b, const Node& node) {
    const Code spread = applied(
        Operation::sqrt, {applied(Operation::multiply, {variance(a, node), variance(b, node)})});
    return applied(Operation::divide, {covariance(a, b, node), spread});
  }

  Code overall(const Node& node) {
    const bool outer = std::exchange(is_overall_, true);
    const Code code = compile(node);
    is_overall_ = outer;
    return constant(program_of(code).run([](Operation, int) { return 0.0; }));
  }

  const ExpressionSource& source_;
  const FitnessData& data_;
  bool is_overall_ = false;  ///< whether the aggregates are those of all objects
};

}  // namespace

int class_number(const std::vector<std::string>& classes, const std::string& name,
                 const std::string& failure) {
  const auto found = std::ranges::find(classes, name);
  if (found != classes.end()) return static_cast<int>(found - classes.begin());
  std::vector<std::string> names;
  for (const std::string& known : classes) names.push_back(excerpt(known));
  throw InvalidArgument(failure + "no row has the label " + excerpt(name) +
                        (names.empty() ? "" : "; the labels are " + listed(names)));
}

std::vector<double> ExpressionFitness::prepare(const FitnessData& data) {
  Compiler compiler(*source_, data);
  reward_ =
      upload(data.exec, "shoal::clever::expression", compiler.compile(source_->expression.root()));
  source_->aggregates.clear();
  for (const Node* node : source_->expression.aggregates())
    source_->aggregates.push_back(compiler.compile(*node));
  terms_ = allocate<Matrix<double>>(data.exec, "shoal::clever::terms", data.objects,
                                    compiler.terms.size());
  for (int t = 0; t < terms_.extent_int(1); ++t)
    compute_term(data.exec, source_->attributes, compiler.terms[t], terms_, t);
  return compiler.bounds;
}

std::vector<double> ExpressionFitness::describe(Sums sums) const {
  std::vector<double> values;
  for (const Code& code : source_->aggregates) values.push_back(value_of(program_of(code), sums));
  return values;
}

}  // namespace shoal::detail
