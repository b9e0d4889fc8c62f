#include "point_loader.hpp"

#include <algorithm>
#include <shoal/detail/rows.hpp>
#include <shoal/detail/scheduler.hpp>
#include <shoal/detail/tuning.hpp>
#include <shoal/limits.hpp>

namespace shoal::detail {
namespace {

template <class T>
struct CountFaults {
  Points<T> rows;
  bool has_places;
  Sphere sphere;
  int direction;
  bool weighted;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& faults) const {
    // No finite float is over max_coordinate. With no branch in it, the loop is vectorised.
    constexpr T most = static_cast<T>(sizeof(T) < sizeof(double) ? largest<T> : max_coordinate);
    int bad = 0;
    if (rows.column_stride == 1) {
      for (int k = 0; k < rows.dims; ++k) bad |= int{!(Kokkos::abs(rows.row(i)[k]) <= most)};
    } else {
      for (int k = 0; k < rows.dims; ++k) bad |= int{!(Kokkos::abs(rows(i, k)) <= most)};
    }
    if (has_places && !Sphere::holds(rows(i, sphere.latitude), rows(i, sphere.longitude))) bad = 1;
    if (weighted && !(rows(i, rows.dims - 1) >= 0 && rows(i, rows.dims - 1) <= max_weight)) bad = 1;
    int zeros = 0;
    while (zeros < direction && rows(i, zeros) == 0) ++zeros;
    faults += direction > 0 && zeros == direction ? 1 : bad;
  }
};

template <class T>
std::int64_t count_faults(const ExecutionSpace& exec, Points<T> rows, const RowRules& rules) {
  std::int64_t faults = 0;
  Kokkos::parallel_reduce(
      "shoal::count_faults", range(exec, rows.size),
      CountFaults<T>{rows, rules.sphere.has_value(), rules.sphere.value_or(Sphere{}),
                     rules.direction, rules.weighted},
      faults);
  return faults;
}

template <class T>
std::int64_t count_outside(const ExecutionSpace& exec, Points<T> rows,
                           const Vector<double>& bounds) {
  std::int64_t count = 0;
  Kokkos::parallel_reduce(
      "shoal::count_outside", range(for_light_work(exec), rows.size * rows.dims),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & outside) {
        const auto k = static_cast<int>(i % rows.dims);
        const double value = rows(i / rows.dims, k);
        outside += value < bounds(k) || value > bounds(bounds.extent_int(0) / 2 + k) ? 1 : 0;
      },
      count);
  return count;
}

template <class T>
Points<T> every(std::int64_t stride, Points<T> points) {
  points.size = divide_up(points.size, stride);
  points.row_stride *= stride;
  return points;
}

template <class T>
std::vector<double> copy_to_host(const ExecutionSpace& exec, Points<T> from, bool on_host) {
  if (!on_host && !device_is_host) {
    const auto copy = allocate<Vector<double>>(exec, "shoal::host_copy", from.size * from.dims);
    copy_points(exec, from, copy.data(), from.dims);
    return to_vector(exec, copy);
  }
  if (!on_host) exec.fence("shoal::host_copy");
  std::vector<double> values(from.size * from.dims);
  for (std::int64_t i = 0; i < from.size; ++i) {
    for (int k = 0; k < from.dims; ++k) values[i * from.dims + k] = from(i, k);
  }
  return values;
}

template <class T>
std::vector<double> gather_to_host(const ExecutionSpace& exec, Points<T> from, bool on_host,
                                   const std::vector<std::int64_t>& positions) {
  if (on_host) {
    std::vector<double> values;
    for (const std::int64_t i : positions) {
      for (int k = 0; k < from.dims; ++k) values.push_back(from(i, k));
    }
    return values;
  }
  const auto rows = upload(exec, "shoal::gather::rows", positions);
  const auto copy = allocate<Vector<double>>(exec, "shoal::gather", positions.size() * from.dims);
  Kokkos::parallel_for(
      "shoal::gather", range(for_light_work(exec), std::ssize(positions) * from.dims),
      KOKKOS_LAMBDA(std::int64_t n) {
        copy(n) = from(rows(n / from.dims), static_cast<int>(n % from.dims));
      });
  return to_vector(exec, copy);
}

}  // namespace

std::int64_t block_rows(int columns) { return std::max(Tuning::block_values / columns, 1); }

std::vector<double> host_copy(const ExecutionSpace& exec, const RawRows& rows,
                              std::int64_t stride) {
  return rows.visit(
      [&](const auto& all) { return copy_to_host(exec, every(stride, all), rows.on_host()); });
}

std::vector<double> host_copy(const ExecutionSpace& exec, const RawRows& rows,
                              const std::vector<std::int64_t>& positions) {
  if (positions.empty()) return {};
  return rows.visit(
      [&](const auto& all) { return gather_to_host(exec, all, rows.on_host(), positions); });
}

std::optional<std::int64_t> find_value(const ExecutionSpace& exec, const RawRows& rows, int column,
                                       double value) {
  if (rows.size() == 0) return {};
  const std::vector<double> values = host_copy(exec, rows.columns(column, 1));
  const auto found = std::ranges::find(values, value);
  return found == values.end() ? std::nullopt : std::optional(found - values.begin());
}

bool any_outside(const ExecutionSpace& exec, const RawRows& rows, std::int64_t stride,
                 const Vector<double>& bounds) {
  return rows.visit(
             [&](const auto& all) { return count_outside(exec, every(stride, all), bounds); }) > 0;
}

bool are_faultless(const ExecutionSpace& exec, const RawRows& rows, const RowRules& rules) {
  return rows.visit([&](const auto& points) { return count_faults(exec, points, rules); }) == 0;
}

RawRows RowUploader::operator()(const RawRows& rows) {
  if (!rows.on_host()) return rows;
  return rows.visit([&]<class T>(const Points<T>& points) {
    return RawRows(std::get<Uploader<T>&>(std::tie(floats_, doubles_))(points));
  });
}

RawRows WeightColumn::appended(const RawRows& rows, std::span<const double> weights) {
  const int width = rows.columns() + 1;
  double* const to = reserve(exec_, values_, weights.size() * width);
  if (!weights.empty()) {
    upload_rows_(rows).visit([&](const auto& points) { copy_points(exec_, points, to, width); });
    copy_points(exec_, Points<double>{upload_(weights).data(), rows.size(), 1, 1, 1},
                to + width - 1, width);
  }
  return RawRows(Points<double>{to, rows.size(), width, width, 1});
}

Vector<const double> WeightColumn::last_of(const RawRows& rows) {
  const auto count = static_cast<std::size_t>(rows.size());
  double* const to = reserve(exec_, values_, count);
  upload_rows_(rows.columns(rows.columns() - 1, 1)).visit([&](const auto& points) {
    copy_points(exec_, points, to, 1);
  });
  return Vector<const double>(to, count);
}

PointLoader::PointLoader(const ExecutionSpace& exec, const Scaling& scaling)
    : exec_(exec), scaling_(scaling), scaler_(for_light_work(exec), scaling), upload_(exec) {}

RawRows PointLoader::operator()(const RawRows& rows) {
  const RawRows raw = upload_(rows);
  if (scaling_.is_identity()) return raw;
  const auto count = static_cast<std::size_t>(rows.size());
  const Matrix<double> points(reserve(exec_, points_, count * scaling_.dims()), count,
                              scaling_.dims());
  raw.visit([&](const auto& from) { scaler_.apply(from, points); });
  return RawRows(as_points(points));
}

Points<double> PointLoader::operator()(std::span<const double> values) {
  return (*this)(RawRows(values, scaling_.columns())).points<double>();
}

std::int64_t PointLoader::far_rows() const {
  return scaling_.method == Normalization::none ? 0 : scaler_.far_rows();
}

}  // namespace shoal::detail
