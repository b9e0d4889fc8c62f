#include "hotspot.hpp"

#include "clever/whole_data.hpp"

namespace shoal::detail {

std::vector<double> Hotspot::prepare(const FitnessData& data) {
  std::vector<double> bounds = {1, 1};
  const std::vector<Moments> columns =
      model_ == HotspotModel::bernoulli
          ? std::vector<Moments>()
          : climb::moments_of(data.exec, attributes_.values, data.ranks, data.weights);
  if (model_ == HotspotModel::poisson) {
    if (columns.size() != 2)
      throw InvalidArgument("--cases and --population each take one column, and not the same");
    if (columns[0].min < 0 || columns[1].min < 0)
      throw DataError(
          "cases and population cannot be negative; --missing names a code such as -99");
    if (columns[1].max == 0) throw DataError("the population is 0 in every row");
    bounds = {columns[0].max, columns[1].max};
  } else if (model_ == HotspotModel::normal) {
    if (columns.size() != 1)
      throw InvalidArgument("hotspot takes 1 column of values, not " +
                            std::to_string(columns.size()));
    const Moments& values = columns[0];
    mean_ = values.mean;
    per_deviation_ = values.min < values.max && values.m2 > 0
                         ? std::sqrt(static_cast<double>(values.count) / values.m2)
                         : 1;
    bounds[0] = std::max(values.max - mean_, mean_ - values.min) * per_deviation_;
  }
  if (data.weights.are_given) {
    // This is the mean weight among objects that are drawn by weight, as in Kish's sample size.
    unit_ =
        climb::moments_of(data.exec, Matrix<const double>(data.weights.weights, data.objects, 1),
                          data.ranks, data.weights)
            .front()
            .mean;
  }
  const WholeData whole(*this, data, bounds);
  all = rest = {whole.sums()[0], whole.sums()[1]};
  return bounds;
}

double Hotspot::baseline() const {
  return model_ == HotspotModel::normal ? mean_ : all.amount / all.base;
}

std::vector<double> Hotspot::describe(Tally tally) const {
  const double rate = tally.amount / tally.base;
  if (model_ == HotspotModel::normal) return {mean_ + rate / per_deviation_, mean_};
  return {tally.amount, tally.base * baseline(), rate / baseline(), rate};
}

}  // namespace shoal::detail
