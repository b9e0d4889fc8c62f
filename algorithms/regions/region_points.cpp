#include "region_points.hpp"

#include <shoal/detail/clever/fitness_data.hpp>
#include <shoal/spread.hpp>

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

/// Measures an even sample of the objects of all shards.
std::vector<ColumnSpread> sample_spreads(const ExecutionSpace& exec, const ObjectTable& table,
                                         const Scaling& unscaled) {
  const std::vector<double> rows = table.rows.collect<double>(
      spread_sample(table.rows.all_objects), unscaled.columns(),
      [&](std::int64_t own, const RowRange&, std::int64_t) { return table.coordinates.row(own); });
  PointLoader load(exec, unscaled);
  return spreads_of(host_copy(exec, RawRows(load(rows))), unscaled.dims());
}

/// Returns the input row of the first object with that value.
std::int64_t row_with(const ExecutionSpace& exec, FlatteningValue wild,
                      const Matrix<double>& points, const RowMap& rows) {
  std::int64_t object = rows.all_objects - 1;
  if (auto own = find_value(exec, RawRows(as_points(points)), wild.column, wild.value)) {
    auto range = rows.ranges.begin();
    for (; *own >= range->objects; ++range) *own -= range->objects;
    object = range->first_object + *own;
  }
  return rows.input_rows(std::array{rows.shards.min_of(object)}).front();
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

std::vector<double> points_of(const ExecutionSpace& exec, const Matrix<double>& points,
                              const RegionResult& result,
                              const std::vector<std::int64_t>& objects) {
  if (result.metric == MetricKind::given) return {};
  return collect_in_any_order<double>(result.rows, objects, result.dims(), [&](std::int64_t own) {
    return download(exec, row_of(points, own), result.dims());
  });
}

Matrix<double> move_to_device(const ExecutionSpace& exec, RowBlocks& rows) {
  Uploader<double> upload(exec);
  return move_blocks(exec, rows, rows.columns, [&](std::span<const double> block) {
    return upload(RawRows(block, rows.columns).points<double>());
  });
}

Matrix<double> scaled_points(const ExecutionSpace& exec, std::optional<Normalization> normalize,
                             ObjectTable& table, RegionResult& result,
                             const Diagnostics& diagnostics) {
  // A metric of the caller's knows the units of its columns.
  const Normalization method = normalization_for(
      result.metric, normalize,
      result.metric == MetricKind::custom ? Normalization::none : Normalization::automatic);
  RowBlocks& rows = table.coordinates;
  const Scaling unscaled = result.scaling;
  std::vector<ColumnSpread> spreads;
  if (method != Normalization::none) spreads = sample_spreads(exec, table, unscaled);
  const auto fit = [&] { return fit_scaling(method, spreads, result.columns, unscaled.sphere); };
  if (method == Normalization::none ||
      (method == Normalization::automatic && fit().method == Normalization::none)) {
    return move_blocks(exec, rows, result.dims(), RegionPointLoader(exec, result));
  }

  Matrix<double> points = move_blocks(exec, rows, unscaled.dims(), PointLoader(exec, unscaled));
  const std::vector<Moments> moments =
      climb::moments_of(exec, points, Communicator(table.rows.shards));
  for (std::size_t k = 0; k < moments.size(); ++k) spreads[k].all = moments[k];
  result.scaling = fit();
  if (method == Normalization::automatic) {
    diagnostics.note(why_scaled(result.scaling, result.columns));
  }
  if (const auto wild = flattening_value(spreads, result.scaling)) {
    const std::int64_t row = row_with(exec, *wild, points, table.rows);
    diagnostics.warn(wild->warning("row " + std::to_string(row), result.columns, method));
  }
  // The places are unit vectors already.
  Scaling of_points = result.scaling;
  of_points.sphere.reset();
  Scaler scaler(exec, of_points);
  scaler.apply(points, points);
  exec.fence("shoal::clever::scale");
  return points;
}

}  // namespace shoal::detail
