#include <shoal/assign.hpp>
#include <shoal/clever.hpp>
#include <shoal/row_rules.hpp>

#include "regions/region_points.hpp"
#include "score/alarm_threshold.hpp"
#include "score/micro_cluster_search.hpp"

namespace shoal {
namespace {

class ClusterLabeller {
 public:
  ClusterLabeller(const ExecutionSpace& exec, const StreamResult& result,
                  const AssignOptions& options)
      : macro_(result.macro), gives_scores_(options.score) {
    options.validate();
    for (int& cluster : macro_.cluster) cluster = result.id_of(cluster);
    std::optional<detail::Surroundings> around;
    if (options.score || options.alarm_rate) around = detail::surroundings_of(exec, result.micro);
    if (options.alarm_rate)
      threshold_.emplace(*options.alarm_rate).start_from(result.micro, *around);
    search_.emplace(exec, result.micro, result.scaling, around ? &*around : nullptr);
  }

  void label(const RawRows& rows, Labels& labels) {
    const auto [nearest, squares, scores] = (*search_)(rows);
    for (std::size_t i = 0; i < nearest.size(); ++i) {
      const bool is_outlier =
          nearest[i] >= 0 && (threshold_ ? threshold_->is_alarm(scores[i])
                                         : macro_.is_outlier(nearest[i], squares[i]));
      labels.cluster.push_back(nearest[i] < 0 ? -1 : macro_.cluster[nearest[i]]);
      labels.outlier.push_back(is_outlier ? 1 : 0);
      labels.unlabelled_rows += nearest[i] < 0 ? 1 : 0;
    }
    if (gives_scores_) labels.score.insert(labels.score.end(), scores.begin(), scores.end());
    const std::int64_t before = std::exchange(far_rows_, search_->far_rows());
    labels.far_rows += far_rows_ - before;
  }

 private:
  MacroClusters macro_;  ///< with ids for its clusters
  bool gives_scores_;
  std::optional<detail::AlarmThreshold> threshold_;
  std::optional<detail::MicroClusterSearch> search_;
  std::int64_t far_rows_ = 0;
};

class RegionLabeller {
 public:
  RegionLabeller(const ExecutionSpace& exec, const RegionResult& result)
      : exec_(exec),
        geometry_{.columns = result.columns, .scaling = result.scaling, .metric = result.metric},
        sites_(
            detail::upload_rows(exec, "shoal::assign::sites", result.sites.points, result.dims())),
        regions_(result.sites.regions),
        load_(exec, result) {}

  void label(const RawRows& rows, Labels& labels) {
    std::vector<double> values = detail::host_copy(exec_, rows);
    const std::vector<std::int64_t> skipped =
        drop_faulty_rows(values, rows.columns(), RowRules(geometry_.scaling));
    const Points<double> loaded = load_(values);
    const Matrix<const double> points(loaded.data, loaded.size, loaded.dims);
    const Vector<int> nearest = detail::with_named_metric(geometry_, [&](const auto& metric) {
      return assign_regions(exec_, points, sites_, metric);
    });
    std::vector<int> regions = detail::to_vector(exec_, nearest);
    for (int& region : regions) region = regions_[region];
    std::ranges::copy(with_gaps(regions, skipped), std::back_inserter(labels.cluster));
    labels.unlabelled_rows += std::ssize(skipped);
  }

 private:
  ExecutionSpace exec_;
  RegionResult geometry_;  ///< only the parts that decide the metric
  Matrix<double> sites_;
  std::vector<int> regions_;  ///< of the sites
  detail::RegionPointLoader load_;
};

template <class Labeller, class Result>
auto block_labeller(const ExecutionSpace& exec, const Result& result, const auto&... options) {
  result.validate();
  return [labeller = std::make_shared<Labeller>(exec, result, options...)](
             const RawRows& rows, Labels& labels) { labeller->label(rows, labels); };
}

}  // namespace

Assigner::Assigner(const ExecutionSpace& exec, const StreamResult& result,
                   const AssignOptions& options)
    : columns_(result.scaling.columns()),
      label_block_(block_labeller<ClusterLabeller>(exec, result, options)) {}

Assigner::Assigner(const ExecutionSpace& exec, const RegionResult& result)
    : columns_(result.scaling.columns()) {
  result.require_named_metric();
  label_block_ = block_labeller<RegionLabeller>(exec, result);
}

Labels Assigner::operator()(const RawRows& rows, const std::atomic<bool>* stop) {
  if (rows.size() > 0) detail::require_dims(rows.columns(), columns_);
  Labels labels;
  labels.cluster.reserve(rows.size());
  const std::int64_t block = detail::block_rows(columns_);
  for (std::int64_t first = 0; first < rows.size() && (stop == nullptr || !*stop); first += block) {
    label_block_(rows.slice(first, std::min(block, rows.size() - first)), labels);
  }
  return labels;
}

}  // namespace shoal
