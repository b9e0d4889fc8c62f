// A result of regions says in words what it has looked for, and what it has found.

#include <algorithm>
#include <cmath>
#include <shoal/expression.hpp>
#include <shoal/region_result.hpp>
#include <shoal/text.hpp>
#include <sstream>

namespace shoal {
namespace {

using enum FitnessKind;

std::string short_text(double number) {
  std::ostringstream out;
  out.precision(std::abs(number) < 1e4 ? 4 : 7);
  out << number;
  return out.str();
}

std::string hotspot_aim(const RegionResult& result) {
  const Direction direction = result.direction.value_or(Direction::high);
  const std::string against =
      std::string(direction == Direction::both ? "high or low" : name_of(direction)) +
      ", against " + short_text(result.baseline) + " overall";
  switch (result.hotspot_model) {
    case HotspotModel::poisson:
      return "the rate of " + column_title(result.values[0]) + " per " +
             column_title(result.values[1]) + " is " + against;
    case HotspotModel::bernoulli:
      return "the share of the class " + excerpt(result.class_sought) + " is " + against;
    case HotspotModel::normal:
      break;
  }
  return "the mean of " + column_title(result.values[0]) + " is " + against;
}

std::string condition_of(const RegionResult& result) {
  const std::string threshold = short_text(result.reward.threshold.value_or(0));
  const std::string first = result.values.empty() ? "" : column_title(result.values[0]);
  switch (result.fitness) {
    case purity:
      return "one class has a share of over " + threshold;
    case variance:
      return "the variance of " + first + " is over " + threshold + " times that of all rows";
    case colocation:
      return "the values are extreme together, with a mean product of z-scores over " + threshold;
    case correlation:
      return "the values are correlated, with a mean |r| over " + threshold;
    case regression:
      return result.contrasts_fits()
                 ? first + " depends on the other values differently than it does in all rows"
                 : "the other values explain " + first + " with an adjusted R^2 over " + threshold;
    case hotspot:
      return hotspot_aim(result);
    case expression:
      return printable(result.expression) + " is high";
    case compactness:
    case medoids:
    case custom:
      break;
  }
  return "";
}

}  // namespace

std::vector<std::string> RegionResult::titles_of_statistics() const {
  const std::vector<std::string> titles = column_titles(values);
  std::vector<std::string> names;
  switch (fitness) {
    case purity:
      return {"class", "purity"};
    case variance:
      return {"mean", "variance", "variance_ratio"};
    case compactness:
    case medoids:
      return {"mean_distance"};
    case colocation:
      names = {"strength"};
      for (const std::string& title : titles) names.push_back("sign_" + title);
      break;
    case correlation:
      names = {"mean_abs_r"};
      for (std::size_t a = 1; a < titles.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b) names.push_back("r_" + titles[b] + '_' + titles[a]);
      }
      break;
    case regression:
      names = {"r_squared", "intercept"};
      for (std::size_t a = 1; a < titles.size(); ++a) names.push_back("slope_" + titles[a]);
      break;
    case hotspot:
      if (hotspot_model == HotspotModel::normal) return {"observed", "expected"};
      return {"observed", "expected", "ratio", "rate"};
    case FitnessKind::expression: {
      const Expression parsed(expression);
      for (const Expression::Node* node : parsed.aggregates())
        names.push_back(parsed.text_of(*node));
      break;
    }
    case custom:
      break;
  }
  return names;
}

std::string RegionResult::aim() const {
  const std::string condition = condition_of(*this);
  return condition.empty() ? "" : "Looked for regions where " + condition + '.';
}

std::string RegionResult::verdict() const {
  if (shuffles == 0) return "";
  const std::int64_t count = std::ranges::count_if(model.regions, &Region::stands_out);
  return (count == 0 ? "No region" : counted(count, "region")) +
         (count > 1 ? " stand" : " stands") + " out from chance (p <= 0.05, by " +
         counted(shuffles, "shuffle") + ").";
}

}  // namespace shoal
