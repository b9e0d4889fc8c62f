#include <algorithm>
#include <shoal/detail/checks.hpp>
#include <shoal/detail/memory.hpp>
#include <shoal/detail/rows.hpp>
#include <shoal/errors.hpp>
#include <shoal/limits.hpp>
#include <shoal/metrics.hpp>
#include <shoal/scaler.hpp>

namespace shoal {
namespace detail {

using Sums = MomentCounter::Sums;

/// Blocks begin at multiples of this in the whole stream, so no sum depends on the calls.
constexpr std::int64_t moment_block_rows = 128;

KOKKOS_INLINE_FUNCTION void join(Moments& total, const Sums& block) {
  if (block.count == 0) return;
  const double offset = block.sum / block.count;
  total.join({static_cast<std::int64_t>(block.count), block.min, block.max, block.origin + offset,
              Kokkos::max(block.squares - block.sum * offset, 0.0)});
}

/// Each item sums a pack of coordinates over a block of rows.
template <class T>
struct SumBlocks {
  using Doubles = Pack<double>;
  static constexpr int width = pack_size<double>;

  Points<T> points;
  int packs;
  std::int64_t filled;  ///< rows of the first block that came with earlier calls
  Vector<const Sums> open;
  Matrix<Sums> blocks;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t block = item / packs;
    const int k = static_cast<int>(item % packs) * width;
    const auto carried = [&](double Sums::*field) {
      return generate_pack<double>(
          [&](int e) { return block == 0 && k + e < points.dims ? open(k + e).*field : 0; });
    };
    Doubles count = carried(&Sums::count), origin = carried(&Sums::origin);
    Doubles sum = carried(&Sums::sum), squares = carried(&Sums::squares);
    Doubles min = carried(&Sums::min), max = carried(&Sums::max);

    const std::int64_t start = block * moment_block_rows - filled;
    const std::int64_t end = Kokkos::min(start + moment_block_rows, points.size);
    for (std::int64_t i = start < 0 ? 0 : start; i < end; ++i) {
      const Doubles read = gather_row(points, i, k);
      const auto usable = Greater{}(read, -read) <= splat(max_coordinate);
      // The origin stands in for a value that is left out, as it changes no sum and no bound.
      const Doubles value = usable ? read : origin;
      origin = count == 0 ? value : origin;
      min = count == 0 ? value : Lesser{}(value, min);
      max = count == 0 ? value : Greater{}(value, max);
      count += usable ? splat(1.0) : Doubles{};
      sum += value - origin;
      squares += (value - origin) * (value - origin);
    }
    for (int e = 0; e < width && k + e < points.dims; ++e) {
      const auto of = [&](const Doubles& pack) { return element<double>(pack, e); };
      blocks(block, k + e) = {of(count), of(origin), of(sum), of(squares), of(min), of(max)};
    }
  }
};

void close_blocks(const ExecutionSpace& exec, const Matrix<Sums>& blocks, std::int64_t whole_blocks,
                  const Vector<Moments>& closed, const Vector<Sums>& open) {
  Kokkos::parallel_for(
      "shoal::moments::close_blocks", range(exec, closed.extent_int(0)),
      KOKKOS_LAMBDA(std::int64_t k) {
        Moments total = closed(k);
        for (std::int64_t block = 0; block < whole_blocks; ++block) join(total, blocks(block, k));
        closed(k) = total;
        open(k) = blocks(whole_blocks, k);
      });
}

template <class T>
struct ScaleRows {
  Points<T> rows;
  Matrix<double> points;
  bool spherical;
  Sphere sphere;
  bool unit_length;
  Vector<const double> offset, scale, low, high;
  Vector<std::int64_t> far_rows;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    double* point = &points(i, 0);
    for (int k = 0; k < rows.dims; ++k) point[k] = rows(i, k);
    if (spherical) to_unit_vector(point);
    if (unit_length) to_direction(point);
    const int dims = points.extent_int(1);
    int far = 0;
    for (int k = 0; k < dims; ++k) {
      far |= static_cast<int>(point[k] < low(k)) | static_cast<int>(point[k] > high(k));
      point[k] = (point[k] - offset(k)) / scale(k);
    }
    if (far != 0) Kokkos::atomic_inc(&far_rows(0));
  }

  /// A row of zeros becomes NaNs. The greatest value is divided out first, so no square underflows.
  KOKKOS_FUNCTION void to_direction(double* point) const {
    double greatest = 0;
    for (int k = 0; k < rows.dims; ++k) greatest = Greater{}(Kokkos::abs(point[k]), greatest);
    const double per_greatest = 1 / Greater{}(greatest, 1e-300);
    double squares = 0;
    for (int k = 0; k < rows.dims; ++k) {
      point[k] *= per_greatest;
      squares += point[k] * point[k];
    }
    const double per_length =
        greatest <= max_coordinate ? 1 / Kokkos::sqrt(squares) : Kokkos::nan("");
    for (int k = 0; k < rows.dims; ++k) point[k] *= per_length;
  }

  KOKKOS_FUNCTION void to_unit_vector(double* point) const {
    const double north = point[sphere.latitude];
    const double east = point[sphere.longitude];
    const bool on_globe = Sphere::holds(north, east);
    const Kokkos::Array<double, 2> degrees = {on_globe ? north : Kokkos::nan(""), east};
    const Points<double> place = {degrees.data(), 1, 2};
    point[sphere.longitude] = Haversine::embed(place, 0, 0);
    point[rows.dims] = Haversine::embed(place, 0, 1);
    point[sphere.latitude] = Haversine::embed(place, 0, 2);
  }
};

}  // namespace detail

MomentCounter::MomentCounter(const ExecutionSpace& exec, int dims) : exec_(exec) {
  if (dims < 1) throw InvalidArgument("points need at least one coordinate");
  // Enough blocks for a launch to fill a GPU, and a few MB whatever the number of coordinates.
  const int blocks = 2 + (1 << 16) / dims;
  closed_ = detail::zeros<Vector<Moments>>(exec, "shoal::moments::closed", dims);
  open_ = detail::zeros<Vector<Sums>>(exec, "shoal::moments::open", dims);
  blocks_ = detail::allocate<Matrix<Sums>>(exec, "shoal::moments::blocks", blocks, dims);
}

template <class T>
void MomentCounter::add_points(Points<T> points) {
  detail::require_dims(points.dims, closed_.extent_int(0));
  const auto packs = static_cast<int>(detail::divide_up(points.dims, detail::pack_size<double>));
  const std::int64_t most = (blocks_.extent_int(0) - 1) * detail::moment_block_rows;
  for (std::int64_t first = 0; first < points.size; first += most) {
    const Points<T> part = points.slice(first, std::min(most, points.size - first));
    const std::int64_t filled = rows_ % detail::moment_block_rows;
    const std::int64_t whole_blocks = (filled + part.size) / detail::moment_block_rows;
    Kokkos::parallel_for("shoal::moments::sum_blocks",
                         detail::range(exec_, (whole_blocks + 1) * packs),
                         detail::SumBlocks<T>{part, packs, filled, open_, blocks_});
    detail::close_blocks(exec_, blocks_, whole_blocks, closed_, open_);
    rows_ += part.size;
  }
}

void MomentCounter::add(Points<float> points) { add_points(points); }
void MomentCounter::add(Points<double> points) { add_points(points); }

std::vector<Moments> MomentCounter::moments() const {
  std::vector<Moments> totals = detail::to_vector(exec_, closed_);
  const std::vector<Sums> open = detail::to_vector(exec_, open_);
  for (std::size_t k = 0; k < totals.size(); ++k) detail::join(totals[k], open[k]);
  return totals;
}

Scaler::Scaler(const ExecutionSpace& exec, const Scaling& scaling)
    : exec_(exec),
      columns_(scaling.columns()),
      sphere_(scaling.sphere),
      unit_length_(scaling.unit_length),
      far_rows_(detail::zeros<Vector<std::int64_t>>(exec, "shoal::scaler::far_rows", 1)) {
  scaling.validate();
  offset_ = detail::upload(exec, "shoal::scaler::offset", scaling.offset);
  scale_ = detail::upload(exec, "shoal::scaler::scale", scaling.scale);
  low_ = detail::upload(exec, "shoal::scaler::low", scaling.low);
  high_ = detail::upload(exec, "shoal::scaler::high", scaling.high);
}

template <class T>
void Scaler::scale(Points<T> rows, const Matrix<double>& points) {
  detail::require_dims(rows.dims, columns_);
  detail::require_dims(points.extent_int(1), offset_.extent_int(0));
  detail::require_length("the output", points.extent(0), rows.size);
  Kokkos::parallel_for(
      "shoal::scaler::apply", detail::range(exec_, rows.size),
      detail::ScaleRows<T>{rows, points, sphere_.has_value(), sphere_.value_or(Sphere{}),
                           unit_length_, offset_, scale_, low_, high_, far_rows_});
}

void Scaler::apply(Points<float> rows, const Matrix<double>& points) { scale(rows, points); }
void Scaler::apply(Points<double> rows, const Matrix<double>& points) { scale(rows, points); }

std::int64_t Scaler::far_rows() const { return detail::to_vector(exec_, far_rows_).front(); }

}  // namespace shoal
