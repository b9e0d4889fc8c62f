// This is the host side of the built-in fitnesses: their defaults, and how they describe a region.
//
// A default threshold comes from the interest of all objects as one region, so that only what
// stands out is rewarded. Each beta is above 1, so that splitting a region has to pay for itself.

#include <shoal/detail/clever/fitness_data.hpp>
#include <shoal/detail/message.hpp>
#include <shoal/fitnesses.hpp>

#include "whole_data.hpp"

namespace shoal {
namespace {

using namespace detail;

template <class Value>
struct Maximum {
  Value value;
  KOKKOS_FUNCTION void operator()(std::int64_t i, double& greatest) const {
    greatest = Greater{}(static_cast<double>(value(i)), greatest);
  }
};

template <class Value>
double max_over_objects(const FitnessData& data, const Value& value) {
  double greatest = 0;
  Kokkos::parallel_reduce("shoal::clever::max", range(data.exec, data.objects),
                          Maximum<Value>{value}, Kokkos::Max<double>(greatest));
  return data.ranks.max_of(greatest);
}

struct Strength {
  Colocation fitness;
  KOKKOS_FUNCTION double operator()(std::int64_t object) const { return fitness.strength(object); }
};

/// Returns a threshold just above `interest`, so that rounding cannot reward a region that is no
/// better than the whole.
double just_above(double interest) { return std::max(0.0, interest) + 1e-9; }

}  // namespace

std::vector<double> Purity::prepare(const FitnessData& data) {
  together(data.ranks, [&] { require_length("labels", labels_.size(), data.objects); });
  const double last = max_over_objects(data, labels_);
  if (last < 0) throw DataError("purity needs labels, and no object has one");
  if (last >= max_classes) {
    throw DataError("purity takes at most " + std::to_string(max_classes) + " classes");
  }
  classes_ = static_cast<int>(last) + 1;
  std::vector<double> bounds(classes_, 1.0);
  const WholeData whole(*this, data, bounds);
  const double prior = whole.sums().mean(whole.sums().greatest(classes_));
  form = Reward{(1 + prior) / 2, 1.1, 1.3}.overridden(given);
  return bounds;
}

std::vector<double> Purity::describe(Sums sums) const {
  const int majority = sums.greatest(classes_);
  return {sums[majority] > 0 ? majority : -1.0, sums.mean(majority)};
}

std::vector<double> DistanceSums::prepare_sums(const FitnessData& data) {
  limit = data.distance_limit;
  is_limited = limit < data.max_distance;
  return {limit};
}

std::vector<double> Compactness::prepare(const FitnessData& data) {
  // With this reward, data that fills d dimensions evenly ends with about (1 + nu / (d (beta -
  // 1)))^d regions.
  form = Reward{data.mean_distance, 1, 1.2}.overridden(given);
  return prepare_sums(data);
}

std::vector<double> Medoids::prepare(const FitnessData& data) {
  if (!data.regions_are_fixed) {
    throw InvalidArgument("medoids needs a fixed number of regions, or every object would be one");
  }
  return prepare_sums(data);
}

std::vector<double> ZScores::standardize(const FitnessData& data, const char* name, int least,
                                         int most) {
  together(data.ranks, [&] {
    if (columns() < least || columns() > most) {
      throw InvalidArgument(std::string(name) + " takes " + std::to_string(least) +
                            (most > 1 ? " to " + std::to_string(most) + " columns" : " column") +
                            " of values, not " + std::to_string(columns()));
    }
    require_length("values", values_.extent(0), data.objects);
  });
  climb::require_usable_shard(data.exec, as_points(values_), "value", data.ranks);
  std::vector<double> extremes;
  for (const Moments& moments : climb::moments_of(data.exec, values_, data.ranks, data.weights)) {
    const std::size_t c = extremes.size();
    const bool varies = moments.min < moments.max && moments.m2 > 0;
    mean_[c] = moments.mean;
    per_deviation_[c] = varies ? std::sqrt(static_cast<double>(moments.count) / moments.m2) : 0;
    extremes.push_back(std::max(moments.max - mean_[c], mean_[c] - moments.min) *
                       per_deviation_[c]);
  }
  return extremes;
}

std::vector<double> Colocation::prepare(const FitnessData& data) {
  standardize(data, "colocation", 2, 8);
  const int patterns = 1 << columns();
  std::vector<double> bounds(patterns, max_over_objects(data, Strength{*this}));
  const WholeData whole(*this, data, bounds);
  form = Reward{2 * whole.sums().mean(whole.sums().greatest(patterns)), 1, 1.4}.overridden(given);
  return bounds;
}

std::vector<double> Colocation::describe(Sums sums) const {
  const int pattern = sums.greatest(1 << columns());
  std::vector<double> values{sums.mean(pattern)};
  for (int c = 0; c < columns(); ++c) values.push_back((pattern >> c & 1) != 0 ? -1 : 1);
  return values;
}

std::vector<double> Comoments::prepare_sums(const FitnessData& data, const char* name, int least,
                                            int most) {
  std::vector<double> bounds = standardize(data, name, least, most);
  for (int a = 0; a < columns(); ++a) {
    noise_[a] = 8 * data.resolution * bounds[a] * bounds[a] *
                (data.weights.heaviest / data.weights.lightest);
    for (int b = 0; b <= a; ++b) bounds.push_back(bounds[a] * bounds[b]);
  }
  return bounds;
}

std::vector<double> Variance::prepare(const FitnessData& data) {
  form = Reward{1.2, 2, 1.4}.overridden(given);
  return prepare_sums(data, "variance", 1, 1);
}

std::vector<double> Variance::describe(Sums sums) const {
  const double ratio = covariance(sums, 0, 0);
  return {mean(0) + sums.mean(0) * deviation(0), ratio * deviation(0) * deviation(0), ratio};
}

std::vector<double> Correlation::prepare(const FitnessData& data) {
  std::vector<double> bounds = prepare_sums(data, "correlation", 2, max_columns);
  const WholeData whole(static_cast<const Comoments&>(*this), data, bounds);
  form = Reward{just_above(interest(whole.sums())), 2, 1.4}.overridden(given);
  return bounds;
}

std::vector<double> Correlation::describe(Sums sums) const {
  std::vector<double> values{interest(sums)};
  for (int a = 1; a < columns(); ++a) {
    for (int b = 0; b < a; ++b) values.push_back(r(sums, a, b));
  }
  return values;
}

std::vector<double> Regression::prepare(const FitnessData& data) {
  std::vector<double> bounds = prepare_sums(data, "regression", 2, max_columns);
  const WholeData whole(static_cast<const Comoments&>(*this), data, bounds);
  const double overall = data.all_objects > columns() ? interest(whole.sums()) : 0;
  form = Reward{just_above(overall), 1, 1.3}.overridden(given);
  return bounds;
}

std::vector<double> Regression::slopes_of(const Triangle& c) const {
  std::vector<double> slopes(columns());
  for (int p = 1; p < columns(); ++p) {
    double rest = c[p][0];
    for (int a = 1; a < p; ++a) rest -= c[p][a] * slopes[a];
    slopes[p] = c[p][p] > 0 ? rest / c[p][p] : 0;
  }
  return slopes;
}

std::vector<double> Regression::describe(Sums sums) const {
  Triangle c;
  std::vector<double> values{eliminate(sums, c), mean(0) + sums.mean(0) * deviation(0)};
  const std::vector<double> slopes = slopes_of(c);
  for (int p = 1; p < columns(); ++p) {
    values.push_back(c[p][p] > 0 ? slopes[p] * deviation(0) / deviation(p) : 0);
    values[1] -= values.back() * (mean(p) + sums.mean(p) * deviation(p));
  }
  return values;
}

std::vector<double> RegressionContrast::prepare(const FitnessData& data) {
  std::vector<double> bounds = prepare_sums(data, "regression", 2, max_columns);
  const WholeData whole(static_cast<const Comoments&>(*this), data, bounds);
  Triangle c;
  // An exact fit leaves only rounding, which must earn nothing.
  const double error = std::max(1 - eliminate(whole.sums(), c), 1e-6);
  const std::vector<double> slopes = slopes_of(c);
  for (int p = 0; p < columns(); ++p) residual_[p] = p == 0 ? 1 : -slopes[p];
  per_error_ = whole.sums().objects() / whole.sums().size() / (2 * error);
  // Chance gives each coefficient about 1, and the choice among all places a logarithm.
  charge_ = columns() + std::log(whole.sums().objects());
  return bounds;
}

}  // namespace shoal
