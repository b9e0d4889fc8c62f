#include "micro_cluster_search.hpp"

namespace shoal::detail {
namespace {

template <class T>
struct ScoreRows {
  Points<T> points;
  const int* nearest;
  PaddedRows centre;
  PaddedRows factor;
  const double* base;
  double* score;

  KOKKOS_FUNCTION void operator()(const Worker& worker, int row) const {
    const int i = Kokkos::max(nearest[row], 0);
    Pack<double> sum{};
    for_packs(worker, points.dims, [&](int k) {
      const Pack<double> offset = gather_row(points, row, k) - load<double>(centre.row(i) + k);
      sum += load<double>(factor.row(i) + k) * offset * offset;
    });
    const double squared = base[i] + worker.sum<double>(sum);
    if (worker.leads()) score[row] = nearest[row] < 0 ? Kokkos::nan("") : Kokkos::sqrt(squared);
  }
};

}  // namespace

MicroClusterSearch::MicroClusterSearch(const ExecutionSpace& exec, const StreamModel& micro,
                                       const Scaling& scaling, const Surroundings* surroundings)
    : exec_(exec),
      search_(exec, upload_rows(exec, "shoal::assign::centroids", micro.centroid, micro.dims)),
      load_(exec, scaling),
      download_nearest_(exec),
      download_numbers_(exec) {
  if (surroundings == nullptr) return;
  constexpr const char* label = "shoal::score::surroundings";
  const Matrix<double> centre = upload_rows(exec, label, surroundings->centre, micro.dims);
  const Matrix<double> factor = upload_rows(exec, label, surroundings->factor, micro.dims);
  centre_.emplace(exec, label, as_points(centre));
  factor_.emplace(exec, label, as_points(factor));
  base_ = upload(exec, label, surroundings->base);
}

MicroClusterSearch::Found MicroClusterSearch::operator()(const RawRows& rows) {
  const auto count = static_cast<std::size_t>(rows.size());
  if (count == 0) return {};
  const std::size_t size = centre_ ? 2 * count : count;
  const Vector<int> index(reserve(exec_, nearest_, count), count);
  double* const numbers = reserve(exec_, numbers_, size);
  load_(rows).visit([&]<class T>(const Points<T>& points) {
    search_.find(points, index, Vector<double>(numbers, count));
    if (!centre_) return;
    for_each_worker("shoal::score::rows", exec_, static_cast<int>(count),
                    ScoreRows<T>{points, index.data(), centre_->rows(), factor_->rows(),
                                 base_.data(), numbers + count});
  });
  const std::span<const double> host = download_numbers_(numbers, size);
  return {download_nearest_(index.data(), count), host.first(count), host.subspan(count)};
}

}  // namespace shoal::detail
