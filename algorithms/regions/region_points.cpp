#include "region_points.hpp"

#include <shoal/detail/clever/fitness_data.hpp>

namespace shoal::detail {
namespace {

/// load(block) brings one block to the device, as points of `dims` coordinates.
template <class Load>
Matrix<double> move_blocks(const ExecutionSpace& exec, RowBlocks& rows, int dims, Load&& load) {
  auto matrix = allocate<Matrix<double>>(exec, "shoal::clever::input", rows.rows, dims);
  double* next = matrix.data();
  for (std::vector<double>& block : rows.blocks) {
    const Points<double> points = load(std::span<const double>(block));
    copy_n<MemorySpace, MemorySpace>(exec, next, points.data, points.size * dims);
    exec.fence("shoal::clever::input");
    next += points.size * dims;
    block = std::vector<double>();
  }
  return matrix;
}

}  // namespace

RegionPointLoader::RegionPointLoader(const ExecutionSpace& exec, const RegionResult& result)
    : swaps_(result.on_globe() && result.scaling.sphere->latitude == 1),
      load_(exec, result.on_globe() ? Scaling::unscaled(2) : result.scaling) {}

Points<double> RegionPointLoader::operator()(std::span<const double> rows) {
  if (!swaps_) return load_(rows);
  swapped_.assign(rows.begin(), rows.end());
  for (std::size_t i = 0; i < rows.size(); i += 2) std::swap(swapped_[i], swapped_[i + 1]);
  return load_(swapped_);
}

Matrix<double> move_to_device(const ExecutionSpace& exec, RowBlocks& rows) {
  Uploader<double> upload(exec);
  return move_blocks(exec, rows, rows.columns, [&](std::span<const double> block) {
    return upload(RawRows(block, rows.columns).points<double>());
  });
}

Matrix<double> scaled_points(const ExecutionSpace& exec, std::optional<Normalization> normalize,
                             ObjectTable& table, RegionResult& result) {
  RowBlocks& rows = table.coordinates;
  if (normalize == Normalization::none ||
      (!normalize && rows.columns < DominantColumn::least_columns)) {
    return move_blocks(exec, rows, result.dims(), RegionPointLoader(exec, result));
  }
  const std::optional<Sphere> sphere = result.scaling.sphere;
  Matrix<double> points =
      move_blocks(exec, rows, result.scaling.dims(), PointLoader(exec, result.scaling));
  const std::vector<Moments> moments =
      climb::moments_of(exec, points, Communicator(table.rows.shards));
  if (normalize) {
    result.scaling = Scaling::fit(*normalize, moments, sphere);
    // The places are unit vectors already.
    Scaling of_points = result.scaling;
    of_points.sphere.reset();
    Scaler scaler(exec, of_points);
    scaler.apply(points, points);
    exec.fence("shoal::clever::scale");
  } else if (const auto problem = dominance_message(moments, sphere, result.columns)) {
    throw DataError(*problem);
  }
  return points;
}

}  // namespace shoal::detail
