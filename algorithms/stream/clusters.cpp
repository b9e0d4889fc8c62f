#include "clusters.hpp"

#include "model_rows.hpp"

namespace shoal {
namespace detail {
namespace {

/// Returns a host view of the data: in place if the host can read it, and otherwise a copy that is
/// queued on `exec`.
template <class T>
auto on_host(const ExecutionSpace& exec, T* data, std::size_t count) {
  const Kokkos::View<T*, MemorySpace> view(data, count);
  auto mirror = Kokkos::create_mirror_view(Kokkos::WithoutInitializing, view);
  if (mirror.data() != data) Kokkos::deep_copy(exec, mirror, view);
  return mirror;
}

void fill_rows(const ExecutionSpace& exec, const std::vector<double>& values, PaddedRows rows) {
  const Matrix<double> matrix = upload_rows(exec, "shoal::stream::rows", values, rows.dims);
  copy_points(exec, as_points(matrix), rows.data, rows.width());
  exec.fence("shoal::stream::upload");
}

int entries(int capacity, bool keeps_recent) { return keeps_recent ? 2 * capacity : capacity; }

}  // namespace

ClusterStorage::ClusterStorage(const ExecutionSpace& exec, int capacity, int dims,
                               bool keeps_recent)
    : exec_(exec),
      header_(allocate<Vector<ClusterHeader>>(exec, "shoal::stream::headers",
                                              entries(capacity, keeps_recent))),
      centroid_(exec, "shoal::stream::centroids", entries(capacity, keeps_recent), dims),
      m2_(exec, "shoal::stream::m2", entries(capacity, keeps_recent), dims),
      reach_(zeros<Vector<double>>(exec, "shoal::stream::reach", capacity)),
      marked_counts_(zeros<Matrix<std::int64_t>>(exec, "shoal::stream::marked_counts",
                                                 keeps_recent ? capacity : 0, int{Mark::slots})) {}

Clusters ClusterStorage::view() const {
  return {header_.data(),
          centroid_.rows(),
          m2_.rows(),
          reach_.data(),
          class_counts_.data(),
          classes(),
          header_.extent_int(0) - capacity(),
          marked_counts_.data()};
}

void ClusterStorage::reserve_classes(int classes) {
  if (classes <= this->classes()) return;
  const auto wider =
      zeros<Matrix<std::int64_t>>(exec_, "shoal::stream::class_counts", header_.size(), classes);
  const Clusters old = view();
  for_each_worker(
      "shoal::stream::widen_class_counts", exec_, header_.extent_int(0),
      KOKKOS_LAMBDA(const Worker& worker, int i) {
        worker.each(old.classes, [&](int c) { wider(i, c) = old.classes_of(i)[c]; });
      });
  exec_.fence("shoal::stream::reserve_classes");
  class_counts_ = wider;
}

void ClusterStorage::upload(const StreamModel& model, const std::vector<int>& partners, int first) {
  std::vector<ClusterHeader> headers;
  for (std::size_t i = 0; i < model.size(); ++i) {
    const ClusterRow row = row_of(model, i);
    headers.push_back({row.id, row.created, row.arrivals, 0, partners.empty() ? -1 : partners[i]});
  }
  const Clusters to = view();
  copy_n<MemorySpace, Kokkos::HostSpace>(exec_, to.header + first, headers.data(), headers.size());
  copy_n<MemorySpace, Kokkos::HostSpace>(exec_, to.classes_of(first), model.class_counts.data(),
                                         model.class_counts.size());
  fill_rows(exec_, model.centroid, to.centroid.from(first));
  fill_rows(exec_, model.m2, to.m2.from(first));
}

void ClusterStorage::load(const StreamModel& model, const std::vector<int>& partners,
                          Boundary boundary) {
  reserve_classes(model.classes);
  count_ = static_cast<int>(model.size());
  upload(model, partners, 0);
  const Clusters clusters = view();
  for_each_worker(
      "shoal::stream::load", exec_, count_, KOKKOS_LAMBDA(const Worker& worker, int i) {
        // The sum has the same order as in the online step, so a restored stream has the same bits.
        Pack<double> squares{};
        for_packs(worker, clusters.m2.dims,
                  [&](int k) { squares += detail::load<double>(clusters.m2.row(i) + k); });
        const double total = worker.sum<double>(squares);
        if (clusters.recent != 0) clusters.clear_recent(worker, i);
        if (!worker.leads()) return;
        clusters.header[i].squares = total;
        clusters.reach[i] = boundary.squared(clusters.header[i]);
      });
}

void ClusterStorage::load_recent(const HistoryState& history) {
  upload(history.recent, {}, view().recent);
  from_vector(exec_, marked_counts_, history.marked_counts);
}

void ClusterStorage::fade(double factor, Boundary boundary) const {
  const Clusters clusters = view();
  for_each_worker(
      "shoal::stream::fade", exec_, count_, KOKKOS_LAMBDA(const Worker& worker, int i) {
        double* const m2 = clusters.m2.row(i);
        Pack<double> squares{};
        for_packs(worker, clusters.m2.dims, [&](int k) {
          const Pack<double> faded = detail::load<double>(m2 + k) * factor;
          store(m2 + k, faded);
        });
        // A second loop sums the stored values, as load() does, so that nothing is fused.
        for_packs(worker, clusters.m2.dims,
                  [&](int k) { squares += detail::load<double>(m2 + k); });
        const double total = worker.sum<double>(squares);
        if (!worker.leads()) return;
        clusters.header[i].squares = total;
        clusters.header[i].arrivals.weight *= factor;
        clusters.reach[i] = boundary.squared(clusters.header[i]);
      });
}

std::vector<std::int64_t> ClusterStorage::marked_counts() const {
  return to_vector(exec_, marked_counts_, std::size_t(count_) * Mark::slots);
}

std::vector<ClusterHeader> ClusterStorage::headers() const {
  return to_vector(exec_, header_, count_);
}

StreamModel ClusterStorage::to_model(ExportedRows exported) const {
  const Clusters from = view();
  const int first = exported == ExportedRows::whole ? 0 : from.recent;
  const auto count = static_cast<std::size_t>(count_);
  const auto width = static_cast<std::size_t>(from.centroid.width());
  const auto names = on_host(exec_, from.header, count);
  const auto header = on_host(exec_, from.header + first, count);
  const auto centroid = on_host(exec_, from.centroid.row(first), count * width);
  const auto m2 = on_host(exec_, from.m2.row(first), count * width);
  const auto class_counts = on_host(exec_, from.classes_of(first), count * from.classes);
  exec_.fence("shoal::stream::to_model");

  StreamModel model = empty_model(dims(), from.classes, count);
  for (std::size_t i = 0; i < count; ++i) {
    if (exported == ExportedRows::recent_unless_empty && header(i).arrivals.count == 0) continue;
    append(model, {names(i).id, names(i).created, header(i).arrivals, &centroid(i * width),
                   &m2(i * width), class_counts.data() + i * from.classes, from.classes});
  }
  return model;
}

MicroClusters ClusterStorage::to_micro_clusters(std::optional<double> mean_weight) const {
  MicroClusters result{allocate<Vector<std::int64_t>>(exec_, "shoal::stream::ids", count_),
                       allocate<Matrix<double>>(exec_, "shoal::stream::centroids", count_, dims()),
                       allocate<Vector<double>>(exec_, "shoal::stream::weights", count_),
                       allocate<Vector<double>>(exec_, "shoal::stream::radii", count_),
                       allocate<Matrix<double>>(exec_, "shoal::stream::variances", count_, dims()),
                       allocate<Vector<std::int64_t>>(exec_, "shoal::stream::counts", count_)};
  copy_points(exec_, centroid_.rows().points(count_), result.centroids.data(), dims());
  const ClusterHeader* const header = header_.data();
  const PaddedRows m2 = m2_.rows();
  const auto ids = result.ids;
  const auto counts = result.counts;
  const auto weights = result.weights;
  const auto radii = result.radii;
  const auto variances = result.variances;
  Kokkos::parallel_for(
      "shoal::stream::export", range(exec_, count_), KOKKOS_LAMBDA(std::int64_t i) {
        ids(i) = header[i].id;
        counts(i) = header[i].arrivals.count;
        weights(i) = header[i].weight();
        radii(i) = Kokkos::sqrt(header[i].squares / header[i].weight());
        for (int k = 0; k < m2.dims; ++k) {
          variances(i, k) = Kokkos::max(m2.row(i)[k], 0.0) / header[i].weight();
        }
      });
  exec_.fence("shoal::stream::micro_clusters");
  result.mean_weight = mean_weight;
  return result;
}

}  // namespace detail

MicroClusters to_device(const ExecutionSpace& exec, const StreamModel& model) {
  model.validate();
  detail::ClusterStorage storage(exec, static_cast<int>(model.size()), model.dims);
  storage.load(model, {}, {});
  return storage.to_micro_clusters(model.mean_weight);
}

}  // namespace shoal
