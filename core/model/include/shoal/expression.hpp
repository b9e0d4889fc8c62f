#pragma once

// A reward can be written as an expression of two levels. The outer one gives a number for a
// region, from `size` and from *aggregates* such as mean(). Within those stand the terms of a row.

#include <cstdint>
#include <string>
#include <vector>

namespace shoal {

enum class Operation : std::uint8_t {
  // These take no operands.
  number,
  column,
  is_class,
  size,
  sum_of_term,  ///< only a compiled expression has this
  // These take one.
  negate,
  abs,
  sqrt,
  log,
  exp,
  // These take two.
  add,
  subtract,
  multiply,
  divide,
  power,
  min,
  max,
  less,
  at_most,
  equal,
  // This takes three.
  choose,
  // Compiling turns these into the others.
  sum,
  mean,
  variance,
  deviation,
  covariance,
  correlation,
  overall,
  z_score
};

class Expression {
 public:
  struct Node {
    Operation operation = Operation::number;
    std::vector<Node> operands;
    double number = 0;
    std::string name;        ///< of a column
    std::string class_name;  ///< that a column of labels is compared with
    std::size_t first = 0;   ///< these two say where it stands in the text
    std::size_t end = 0;
  };

  /// Throws InvalidArgument, with the place, if the text is no reward.
  explicit Expression(std::string text);

  [[nodiscard]] const Node& root() const { return root_; }
  /// These return the first use of each column of numbers, of each class, and of each aggregate of
  /// a region.
  [[nodiscard]] std::vector<const Node*> columns() const;
  [[nodiscard]] std::vector<const Node*> classes() const;
  [[nodiscard]] std::vector<const Node*> aggregates() const;
  /// Returns the name of the column that is compared with text, or an empty text if there is none.
  /// Throws InvalidArgument if there are several.
  [[nodiscard]] std::string class_column() const;

  [[nodiscard]] std::string text_of(const Node& node) const {
    return text_.substr(node.first, node.end - node.first);
  }
  /// Returns a message that points at a place in the text.
  [[nodiscard]] std::string message_at(std::size_t place, const std::string& problem) const;

 private:
  std::string text_;
  Node root_;
};

}  // namespace shoal
