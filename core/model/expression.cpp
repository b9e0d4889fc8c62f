#include <algorithm>
#include <array>
#include <charconv>
#include <shoal/errors.hpp>
#include <shoal/expression.hpp>
#include <shoal/text.hpp>

namespace shoal {
namespace {

using Node = Expression::Node;
using enum Operation;

/// This bounds the depth of every recursion over an expression.
constexpr std::size_t longest_text = 1000;

enum class Level : std::uint8_t { region, row };

struct Function {
  std::string_view name;
  Operation operation;
  std::size_t operands;  ///< 0 for two or more
};

constexpr auto functions = std::to_array<Function>({{"sum", sum, 1},
                                                    {"mean", mean, 1},
                                                    {"var", variance, 1},
                                                    {"sd", deviation, 1},
                                                    {"cov", covariance, 2},
                                                    {"cor", correlation, 2},
                                                    {"all", overall, 1},
                                                    {"z", z_score, 1},
                                                    {"min", Operation::min, 0},
                                                    {"max", Operation::max, 0},
                                                    {"abs", Operation::abs, 1},
                                                    {"sqrt", Operation::sqrt, 1},
                                                    {"log", Operation::log, 1},
                                                    {"exp", Operation::exp, 1},
                                                    {"if", choose, 3}});

bool is_aggregate(Operation operation) { return operation >= sum && operation <= correlation; }

bool is_in_name(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.' ||
         static_cast<unsigned char>(c) > 127;
}

Node joined(Operation operation, Node left, Node right) {
  Node node{.operation = operation,
            .first = std::min(left.first, right.first),
            .end = std::max(left.end, right.end)};
  node.operands.push_back(std::move(left));
  node.operands.push_back(std::move(right));
  return node;
}

/// Parses by recursive descent, with one function for each level of precedence.
class Parser {
 public:
  Parser(const Expression& whole, std::string_view text) : whole_(whole), text_(text) {}

  Node parse() {
    if (text_.size() > longest_text)
      throw InvalidArgument("--reward takes at most 1,000 characters");
    Node node = comparison();
    if (!at_end()) fail(at_, "expected an operator such as + or *");
    return node;
  }

 private:
  [[noreturn]] void fail(std::size_t place, const std::string& problem) const {
    const bool is_at_test = place < text_.size() &&
                            std::string_view("=&|<>").find(text_[place]) != std::string_view::npos;
    throw InvalidArgument(whole_.message_at(
        place,
        problem + (is_at_test
                       ? "; write == for equality, and (a) * (b) for two tests that must both hold"
                       : "")));
  }

  bool at_end() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return at_ == text_.size();
  }

  bool take(std::string_view sign) {
    if (at_end() || !text_.substr(at_).starts_with(sign)) return false;
    at_ += sign.size();
    return true;
  }

  Node comparison() {
    Node left = sum_of_products();
    if (take("==")) return equality(std::move(left));
    if (take("!=")) return joined(equal, equality(std::move(left)), {.first = at_, .end = at_});
    if (take("<=")) return joined(at_most, std::move(left), sum_of_products());
    if (take(">=")) return joined(at_most, sum_of_products(), std::move(left));
    if (take("<")) return joined(less, std::move(left), sum_of_products());
    if (take(">")) return joined(less, sum_of_products(), std::move(left));
    return left;
  }

  Node equality(Node left) {
    if (left.operation != column || !(take("\"") || take("'")))
      return joined(equal, std::move(left), sum_of_products());
    left.operation = is_class;
    left.class_name = quoted();
    left.end = at_;
    return left;
  }

  /// Reads up to the twin of the quote that was just taken.
  std::string quoted() {
    const std::size_t first = at_;
    const std::size_t end = text_.find(text_[first - 1], first);
    if (end == std::string_view::npos) fail(first - 1, "this quote is not closed");
    at_ = end + 1;
    return std::string(text_.substr(first, end - first));
  }

  Node sum_of_products() {
    Node node = product();
    while (take("+") || take("-")) {
      const Operation operation = text_[at_ - 1] == '+' ? add : subtract;
      node = joined(operation, std::move(node), product());
    }
    return node;
  }

  Node product() {
    Node node = signed_power();
    while (take("*") || take("/")) {
      const Operation operation = text_[at_ - 1] == '*' ? multiply : divide;
      node = joined(operation, std::move(node), signed_power());
    }
    return node;
  }

  Node signed_power() {
    if (take("-")) {
      Node node{.operation = negate, .first = at_ - 1};
      node.end = node.operands.emplace_back(signed_power()).end;
      return node;
    }
    Node base = operand();
    if (take("^") || take("**")) return joined(power, std::move(base), signed_power());
    return base;
  }

  Node operand() {
    if (take("(")) {
      Node node = comparison();
      if (!take(")")) fail(at_, "expected )");
      return node;
    }
    Node node{.first = at_};
    if (take("`")) {
      node.name = quoted();
    } else if (at_end() || !is_in_name(text_[at_])) {
      fail(at_, "expected a number, a name or (; a name with other signs goes in `backquotes`");
    } else if (text_[at_] == '.' || std::isdigit(static_cast<unsigned char>(text_[at_])) != 0) {
      const auto [end, error] =
          std::from_chars(&text_[at_], text_.data() + text_.size(), node.number);
      if (error != std::errc()) fail(at_, "this is no number");
      node.end = at_ = end - text_.data();
      return node;
    } else {
      while (at_ < text_.size() && is_in_name(text_[at_])) node.name += text_[at_++];
    }
    node.end = at_;
    if (take("(")) return call(std::move(node));
    node.operation = level_ == Level::row ? column : size;
    if (level_ == Level::region && node.name != "size") {
      fail(node.first,
           "a region has only `size` and aggregates, so a column must stand within one, as in "
           "mean(" +
               printable(whole_.text_of(node)) + ")");
    }
    return node;
  }

  [[nodiscard]] const Function& function_of(const Node& node) const {
    const auto* const found = std::ranges::find(functions, node.name, &Function::name);
    if (found == functions.end()) {
      std::string names;
      for (const Function& function : functions)
        names += (names.empty() ? "" : ", ") + std::string(function.name);
      fail(node.first, "there is no function " + excerpt(node.name) + "; there are " + names);
    }
    if (is_aggregate(found->operation) && level_ == Level::row) {
      fail(node.first, "an aggregate cannot stand within another, but all(" + node.name +
                           "(...)) gives that of all rows");
    }
    if (found->operation == z_score && level_ == Level::region)
      fail(node.first, "z() is for a row, as in mean(z(x))");
    return *found;
  }

  Node call(Node node) {
    const Function& function = function_of(node);
    node.operation = function.operation;
    const Level outer = level_;
    if (is_aggregate(node.operation)) level_ = Level::row;
    if (node.operation == overall) level_ = Level::region;
    do {
      node.operands.push_back(comparison());
    } while (take(","));
    if (!take(")")) fail(at_, "expected , or )");
    level_ = outer;
    node.end = at_;
    const std::size_t count = node.operands.size();
    if (function.operands == 0 ? count < 2 : count != function.operands) {
      fail(node.first,
           node.name + " takes " +
               (function.operands == 0
                    ? "two or more arguments"
                    : counted(static_cast<std::int64_t>(function.operands), "argument")));
    }
    return node;
  }

  const Expression& whole_;
  std::string_view text_;
  std::size_t at_ = 0;
  Level level_ = Level::region;
};

/// Appends the nodes to which `key` gives a text that no earlier one has. It does not look within
/// those of the operation `skipped`.
void collect(const Node& node, const auto& key, Operation skipped,
             std::vector<const Node*>& found) {
  const std::string own = key(node);
  if (!own.empty() &&
      std::ranges::none_of(found, [&](const Node* other) { return key(*other) == own; }))
    found.push_back(&node);
  if (node.operation == skipped) return;
  for (const Node& operand : node.operands) collect(operand, key, skipped, found);
}

std::vector<const Node*> first_uses(const Node& root, const auto& key, Operation skipped = number) {
  std::vector<const Node*> found;
  collect(root, key, skipped, found);
  return found;
}

}  // namespace

Expression::Expression(std::string text) : text_(std::move(text)) {
  root_ = Parser(*this, text_).parse();
  if (aggregates().empty())
    throw InvalidArgument(
        message_at(0, "a reward needs an aggregate of the region, such as mean(x)"));
}

std::vector<const Node*> Expression::columns() const {
  return first_uses(
      root_, [](const Node& node) { return node.operation == column ? folded(node.name) : ""; });
}

std::vector<const Node*> Expression::classes() const {
  return first_uses(
      root_, [&](const Node& node) { return node.operation == is_class ? text_of(node) : ""; });
}

std::string Expression::class_column() const {
  const std::vector<const Node*> nodes = classes();
  for (const Node* node : nodes) {
    if (folded(node->name) != folded(nodes.front()->name))
      throw InvalidArgument(message_at(node->first, "only one column can be compared with text"));
  }
  return nodes.empty() ? "" : nodes.front()->name;
}

std::vector<const Node*> Expression::aggregates() const {
  return first_uses(
      root_, [&](const Node& node) { return is_aggregate(node.operation) ? text_of(node) : ""; },
      overall);
}

std::string Expression::message_at(std::size_t place, const std::string& problem) const {
  return "--reward, at character " + std::to_string(place + 1) + " of " +
         printable(text_.substr(0, place)) + " >>> " + printable(text_.substr(place)) + " : " +
         problem;
}

}  // namespace shoal
