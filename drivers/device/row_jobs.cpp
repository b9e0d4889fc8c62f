// The jobs that treat each row by itself.

#include <shoal/generate.hpp>
#include <shoal/nearest.hpp>

#include "device/jobs.hpp"
#include "device/transfer.hpp"

namespace shoal::cli {

void generate_rows(const GenerateOptions& options, int dims, std::int64_t rows,
                   const std::function<void(HostRows)>& take) {
  const ExecutionSpace exec;
  const std::int64_t batch = std::clamp<std::int64_t>((1 << 18) / dims, 1, rows);
  const auto points =
      detail::allocate<Matrix<double>>(exec, "shoal::generate::points", batch, dims);
  const auto labels = detail::allocate<Vector<int>>(exec, "shoal::generate::labels", batch);
  Download<double> host_values(exec);
  Download<int> host_labels(exec);
  for (std::int64_t first = 0; first < rows; first += batch) {
    const std::size_t count = std::min(batch, rows - first);
    generate(exec, Matrix<double>(points.data(), count, dims), Vector<int>(labels.data(), count),
             options, first);
    take({host_values(points.data(), count * dims), host_labels(labels.data(), count)});
  }
}

std::int64_t assign_rows(const io::SavedModel& model, Input& input,
                         const std::function<void(const io::Chunk&, Assignments)>& take) {
  const ExecutionSpace exec;
  const auto centroids = detail::allocate<Matrix<double>>(exec, "shoal::assign::centroids",
                                                          model.micro.size(), model.micro.dims);
  detail::from_vector(exec, centroids, model.micro.centroid);
  NearestCentres search(exec, centroids);
  PointLoader load(exec, model.scaling);
  Vector<int> buffer;
  Vector<double> distance_buffer;
  Download<int> download(exec);
  Download<double> download_distances(exec);
  input.expect_places(model.scaling.sphere);
  while (const io::Chunk* chunk = input.next()) {
    const auto count = static_cast<std::size_t>(chunk->rows());
    const Vector<int> nearest(reserve(exec, buffer, count), count);
    const Vector<double> squared(reserve(exec, distance_buffer, count), count);
    search.find(load(chunk->values), nearest, squared);
    take(*chunk, {download(nearest.data(), count), download_distances(squared.data(), count)});
  }
  return load.far_rows();
}

}  // namespace shoal::cli
