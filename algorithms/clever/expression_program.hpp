#pragma once

// A compiled expression is a *program* for a stack machine, which any device can run.

#include <Kokkos_Core.hpp>
#include <shoal/expression.hpp>

namespace shoal::detail {

struct Instruction {
  Operation operation;
  /// The number to push, or the index of a column, a class or a term.
  double number;

  bool operator==(const Instruction&) const = default;
};

struct Program {
  static constexpr int stack_size = 16;

  const Instruction* instructions = nullptr;
  int size = 0;

  /// fetch(operation, index) gives the operands that are not numbers.
  template <class Fetch>
  [[nodiscard]] KOKKOS_FUNCTION double run(const Fetch& fetch) const {
    double stack[stack_size] = {};
    int top = -1;
    for (int i = 0; i < size; ++i) {
      const Instruction step = instructions[i];
      if (step.operation == Operation::number) {
        stack[++top] = step.number;
      } else if (step.operation <= Operation::sum_of_term) {
        stack[++top] = fetch(step.operation, static_cast<int>(step.number));
      } else if (step.operation <= Operation::exp) {
        stack[top] = apply(step.operation, stack[top], 0);
      } else if (step.operation <= Operation::equal) {
        --top;
        stack[top] = apply(step.operation, stack[top], stack[top + 1]);
      } else {
        top -= 2;
        stack[top] = stack[top] != 0 ? stack[top + 1] : stack[top + 2];
      }
    }
    return stack[0];
  }

 private:
  KOKKOS_FUNCTION static double apply(Operation operation, double a, double b) {
    switch (operation) {
      case Operation::negate:
        return -a;
      case Operation::abs:
        return Kokkos::abs(a);
      case Operation::sqrt:
        return Kokkos::sqrt(a);
      case Operation::log:
        return Kokkos::log(a);
      case Operation::exp:
        return Kokkos::exp(a);
      case Operation::add:
        return a + b;
      case Operation::subtract:
        return a - b;
      case Operation::multiply:
        return a * b;
      case Operation::divide:
        return a / b;
      case Operation::power:
        return Kokkos::pow(a, b);
      case Operation::min:
        return Kokkos::fmin(a, b);
      case Operation::max:
        return Kokkos::fmax(a, b);
      case Operation::less:
        return a < b ? 1 : 0;
      case Operation::at_most:
        return a <= b ? 1 : 0;
      default:
        return a == b ? 1 : 0;
    }
  }
};

}  // namespace shoal::detail
