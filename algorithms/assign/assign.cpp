#include <shoal/assign.hpp>
#include <shoal/clever.hpp>
#include <shoal/nearest.hpp>
#include <shoal/row_rules.hpp>

#include "regions/region_points.hpp"

namespace shoal {
namespace {

class ClusterLabeller {
 public:
  ClusterLabeller(const ExecutionSpace& exec, const StreamResult& result)
      : exec_(exec),
        macro_(result.macro),
        search_(exec, detail::upload_rows(exec, "shoal::assign::centroids", result.micro.centroid,
                                          result.micro.dims)),
        load_(exec, result.scaling),
        download_nearest_(exec),
        download_squares_(exec) {}

  void label(const RawRows& rows, Labels& labels) {
    const auto count = static_cast<std::size_t>(rows.size());
    const Vector<int> index(detail::reserve(exec_, nearest_, count), count);
    const Vector<double> squared(detail::reserve(exec_, squares_, count), count);
    load_(rows).visit([&](const auto& points) { search_.find(points, index, squared); });
    const std::span<const int> nearest = download_nearest_(index.data(), count);
    const std::span<const double> squares = download_squares_(squared.data(), count);
    for (std::size_t i = 0; i < count; ++i) {
      labels.cluster.push_back(nearest[i] < 0 ? -1 : macro_.cluster[nearest[i]]);
      labels.outlier.push_back(nearest[i] >= 0 && macro_.is_outlier(nearest[i], squares[i]) ? 1
                                                                                            : 0);
    }
    const std::int64_t before = std::exchange(far_rows_, load_.far_rows());
    labels.far_rows += far_rows_ - before;
  }

 private:
  ExecutionSpace exec_;
  MacroClusters macro_;
  NearestCentres search_;
  detail::PointLoader load_;
  Vector<int> nearest_;
  Vector<double> squares_;
  detail::Downloader<int> download_nearest_;
  detail::Downloader<double> download_squares_;
  std::int64_t far_rows_ = 0;
};

class RegionLabeller {
 public:
  RegionLabeller(const ExecutionSpace& exec, const RegionResult& result)
      : exec_(exec),
        geometry_{.columns = result.columns, .scaling = result.scaling, .metric = result.metric},
        representatives_(detail::upload_rows(exec, "shoal::assign::representatives", result.points,
                                             result.dims())),
        load_(exec, result) {}

  void label(const RawRows& rows, Labels& labels) {
    std::vector<double> values = detail::host_copy(exec_, rows);
    const std::vector<std::int64_t> skipped =
        drop_faulty_rows(values, rows.columns(), geometry_.scaling.sphere);
    const Points<double> loaded = load_(values);
    const Matrix<const double> points(loaded.data, loaded.size, loaded.dims);
    const Vector<int> regions = detail::with_named_metric(geometry_, [&](const auto& metric) {
      return assign_regions(exec_, points, representatives_, metric);
    });
    std::ranges::copy(with_gaps(detail::to_vector(exec_, regions), skipped),
                      std::back_inserter(labels.cluster));
  }

 private:
  ExecutionSpace exec_;
  RegionResult geometry_;  ///< only the parts that decide the metric
  Matrix<double> representatives_;
  detail::RegionPointLoader load_;
};

template <class Labeller, class Result>
auto block_labeller(const ExecutionSpace& exec, const Result& result) {
  result.validate();
  return [labeller = std::make_shared<Labeller>(exec, result)](
             const RawRows& rows, Labels& labels) { labeller->label(rows, labels); };
}

}  // namespace

Assigner::Assigner(const ExecutionSpace& exec, const StreamResult& result)
    : columns_(result.scaling.columns()),
      label_block_(block_labeller<ClusterLabeller>(exec, result)) {}

Assigner::Assigner(const ExecutionSpace& exec, const RegionResult& result)
    : columns_(result.scaling.columns()) {
  result.require_named_metric();
  label_block_ = block_labeller<RegionLabeller>(exec, result);
}

Labels Assigner::operator()(const RawRows& rows) {
  if (rows.size() > 0) detail::require_dims(rows.columns(), columns_);
  Labels labels;
  labels.cluster.reserve(rows.size());
  const std::int64_t block = detail::block_rows(columns_);
  for (std::int64_t first = 0; first < rows.size(); first += block) {
    label_block_(rows.slice(first, std::min(block, rows.size() - first)), labels);
  }
  return labels;
}

}  // namespace shoal
