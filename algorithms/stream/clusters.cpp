#include "clusters.hpp"

#include <numeric>

namespace shoal::detail {
namespace {

template <class T>
void copy_on_device(const ExecutionSpace& exec, T* to, const T* from, std::size_t count) {
  copy_n<MemorySpace, MemorySpace>(exec, to, from, count);
}

Matrix<double> unpadded(const ExecutionSpace& exec, PaddedRows rows, int count) {
  auto matrix = allocate<Matrix<double>>(exec, "shoal::stream::rows", count, rows.dims);
  copy_points(exec, rows.points(count), matrix.data(), rows.dims);
  return matrix;
}

void upload(const ExecutionSpace& exec, const std::vector<double>& values, PaddedRows rows) {
  const auto matrix =
      allocate<Matrix<double>>(exec, "shoal::stream::rows", values.size() / rows.dims, rows.dims);
  from_vector(exec, matrix, values);
  copy_points(exec, as_points(matrix), rows.data, rows.width());
  exec.fence("shoal::stream::upload");
}

}  // namespace

ClusterStorage::ClusterStorage(const ExecutionSpace& exec, int capacity, int dims)
    : exec_(exec),
      header_(allocate<Vector<ClusterHeader>>(exec, "shoal::stream::headers", capacity)),
      centroid_(exec, "shoal::stream::centroids", capacity, dims),
      m2_(exec, "shoal::stream::m2", capacity, dims),
      reach_(zeros<Vector<double>>(exec, "shoal::stream::reach", capacity)) {}

Clusters ClusterStorage::view() const {
  return {header_.data(), centroid_.rows(),     m2_.rows(),
          reach_.data(),  class_counts_.data(), classes()};
}

void ClusterStorage::reserve_classes(int classes) {
  if (classes <= this->classes()) return;
  const auto wider =
      zeros<Matrix<std::int64_t>>(exec_, "shoal::stream::class_counts", capacity(), classes);
  const Clusters old = view();
  for_each_worker(
      "shoal::stream::widen_class_counts", exec_, count_,
      KOKKOS_LAMBDA(const Worker& worker, int i) {
        worker.each(old.classes, [&](int c) { wider(i, c) = old.classes_of(i)[c]; });
      });
  exec_.fence("shoal::stream::reserve_classes");
  class_counts_ = wider;
}

void ClusterStorage::copy_from(const ClusterStorage& other) {
  reserve_classes(other.classes());
  count_ = other.count_;
  const Clusters from = other.view();
  const Clusters to = view();
  const auto count = static_cast<std::size_t>(count_);
  copy_on_device(exec_, to.header, from.header, count);
  copy_on_device(exec_, to.centroid.data, from.centroid.data, count * to.centroid.width());
  copy_on_device(exec_, to.m2.data, from.m2.data, count * to.m2.width());
  copy_on_device(exec_, to.reach, from.reach, count);
  copy_on_device(exec_, to.class_counts, from.class_counts, count * to.classes);
}

void ClusterStorage::load(const StreamModel& model, Boundary boundary) {
  std::vector<ClusterHeader> headers;
  std::vector<double> reach;
  for (std::size_t i = 0; i < model.size(); ++i) {
    const double* const m2 = &model.m2[i * model.dims];
    headers.push_back({model.id[i],
                       model.created[i],
                       {model.weight[i], model.time_mean[i], model.time_m2[i], model.last_time[i]},
                       std::accumulate(m2, m2 + model.dims, 0.0)});
    reach.push_back(boundary.squared(headers.back()));
  }
  reserve_classes(model.classes);
  count_ = static_cast<int>(model.size());
  from_vector(exec_, header_, headers);
  from_vector(exec_, reach_, reach);
  from_vector(exec_, class_counts_, model.class_counts);
  upload(exec_, model.centroid, centroid_.rows());
  upload(exec_, model.m2, m2_.rows());
}

StreamModel ClusterStorage::to_model(const StreamCounts& counts) const {
  StreamModel model;
  model.dims = dims();
  model.classes = classes();
  model.counts = counts;
  model.centroid = to_vector(exec_, unpadded(exec_, centroid_.rows(), count_));
  model.m2 = to_vector(exec_, unpadded(exec_, m2_.rows(), count_));
  model.class_counts = to_vector(exec_, class_counts_, std::size_t(count_) * classes());
  for (const ClusterHeader& header : to_vector(exec_, header_, count_)) {
    model.id.push_back(header.id);
    model.created.push_back(header.created);
    model.weight.push_back(header.arrivals.count);
    model.time_mean.push_back(header.arrivals.mean);
    model.time_m2.push_back(header.arrivals.m2);
    model.last_time.push_back(header.arrivals.last);
  }
  return model;
}

MicroClusters ClusterStorage::to_micro_clusters() const {
  MicroClusters result{allocate<Vector<std::int64_t>>(exec_, "shoal::stream::ids", count_),
                       unpadded(exec_, centroid_.rows(), count_),
                       allocate<Vector<double>>(exec_, "shoal::stream::weights", count_),
                       allocate<Vector<double>>(exec_, "shoal::stream::radii", count_)};
  const ClusterHeader* const header = header_.data();
  Kokkos::parallel_for(
      "shoal::stream::export", range(exec_, count_), KOKKOS_LAMBDA(std::int64_t i) {
        result.ids(i) = header[i].id;
        result.weights(i) = header[i].weight();
        result.radii(i) = Kokkos::sqrt(header[i].squares / header[i].weight());
      });
  exec_.fence("shoal::stream::micro_clusters");
  return result;
}

}  // namespace shoal::detail
