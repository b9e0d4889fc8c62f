#include <algorithm>
#include <cmath>
#include <shoal/distinctive_columns.hpp>

namespace shoal {
namespace {

/// Holds the moments of each coordinate over the rows of one or more clusters.
struct GroupMoments {
  double rows = 0;
  std::vector<double> mean;
  std::vector<double> m2;

  explicit GroupMoments(int dims) : mean(dims), m2(dims) {}

  void add(double more_rows, const double* more_mean, const double* more_m2) {
    if (more_rows == 0) return;
    const MomentUpdate update(rows, more_rows);
    for (std::size_t k = 0; k < mean.size(); ++k)
      update.join(mean[k], m2[k], more_mean[k], more_m2[k]);
    rows += more_rows;
  }
  void add(const GroupMoments& other) { add(other.rows, other.mean.data(), other.m2.data()); }
};

std::vector<DistinctiveColumn> compare(const GroupMoments& own, const GroupMoments& others,
                                       const Scaling& scaling, int most) {
  constexpr double least_effect = 0.5;
  if (own.rows == 0 || others.rows == 0) return {};
  const auto effect_of = [&](int k) {
    const double apart = std::abs(own.mean[k] - others.mean[k]);
    // The means of a constant column may differ in their last digits.
    if (apart <= 1e-12 * std::abs(own.mean[k])) return 0.0;
    return apart / std::sqrt((own.m2[k] / own.rows + others.m2[k] / others.rows) / 2);
  };
  const std::vector<double> means = scaling.to_input(own.mean);
  const std::vector<double> others_means = scaling.to_input(others.mean);
  std::vector<DistinctiveColumn> columns;
  for (int k = 0; k < scaling.columns(); ++k) {
    // A longitude has a second coordinate, which follows the last column.
    const bool is_longitude = scaling.sphere && scaling.sphere->longitude == k;
    const double effect = std::max(effect_of(k), is_longitude ? effect_of(scaling.columns()) : 0);
    if (effect >= least_effect) columns.push_back({k, means[k], others_means[k], effect});
  }
  std::ranges::stable_sort(columns, std::greater(), &DistinctiveColumn::effect);
  columns.resize(std::min<std::size_t>(columns.size(), std::max(most, 0)));
  return columns;
}

}  // namespace

std::vector<std::vector<DistinctiveColumn>> distinctive_columns(const StreamModel& model,
                                                                const MacroClusters& macro,
                                                                const Scaling& scaling, int most) {
  validate(model, macro);
  const std::size_t count = macro.centres.size();
  std::vector<GroupMoments> clusters(count, GroupMoments(model.dims));
  for (std::size_t i = 0; i < model.size(); ++i) {
    if (macro.outlier[i] != 0) continue;
    clusters[macro.cluster[i]].add(model.weight[i], &model.centroid[i * model.dims],
                                   &model.m2[i * model.dims]);
  }
  // The others are those before a cluster and those after it, so nothing is subtracted.
  std::vector<GroupMoments> after(count + 1, GroupMoments(model.dims));
  for (std::size_t c = count; c-- > 0;) {
    after[c] = after[c + 1];
    after[c].add(clusters[c]);
  }
  std::vector<std::vector<DistinctiveColumn>> columns;
  GroupMoments before(model.dims);
  for (std::size_t c = 0; c < count; ++c) {
    after[c + 1].add(before);
    columns.push_back(compare(clusters[c], after[c + 1], scaling, most));
    before.add(clusters[c]);
  }
  return columns;
}

}  // namespace shoal
