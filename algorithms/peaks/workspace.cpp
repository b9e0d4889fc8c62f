#include "workspace.hpp"

#include <shoal/detail/checks.hpp>

#include "cutoff.hpp"

namespace shoal::detail {
namespace {

/// Hands out the parts of one allocation. Without one, it only adds up their sizes.
struct Arena {
  char* first = nullptr;
  std::size_t bytes = 0;

  template <class T>
  T* take(std::int64_t count) {
    constexpr int alignment = 128;
    T* const part = first == nullptr ? nullptr : reinterpret_cast<T*>(first + bytes);
    bytes += divide_up(count * std::int64_t{sizeof(T)}, alignment) * alignment;
    return part;
  }
};

DensityPeaks allocate_result(const ExecutionSpace& exec, int count) {
  const auto reals =
      allocate<Matrix<double>>(exec, "shoal::peaks::graph", 3, Panel<double>::padded(count));
  const auto indices = allocate<Matrix<int>>(exec, "shoal::peaks::clusters", 2, count);
  const std::pair all(0, count);
  return {.density = Kokkos::subview(reals, 0, all),
          .distance = Kokkos::subview(reals, 1, all),
          .cluster = Kokkos::subview(indices, 0, all),
          .outlier = allocate<Vector<std::uint8_t>>(exec, "shoal::peaks::outlier", count),
          .centres = Kokkos::subview(indices, 1, all),
          .reach = Kokkos::subview(reals, 2, all)};
}

PeaksData lay_out(Arena& arena, int count, int dims, const DensityPeaks& result) {
  const std::int64_t columns = Panel<double>::padded(count);
  const std::int64_t links = Neighbourhoods::at(count, 0);
  const auto reals = [&] { return arena.take<double>(columns); };
  const auto longs = [&] { return arena.take<std::int64_t>(columns); };
  const auto ints = [&] { return arena.take<int>(columns); };
  const auto rows = [&] {
    return PaddedRows{arena.take<double>(columns * PaddedRows::width_for(dims)), dims};
  };
  const Panel<double> panel{arena.take<double>(columns * dims), dims};
  return {.points = {count, rows(), panel, rows(), reals(), reals(), reals()},
          .graph = {0, result.density.data(), result.distance.data(), ints()},
          .near = {std::min(int{Neighbourhoods::most}, count - 1), arena.take<int>(links),
                   arena.take<double>(links), reals(), reals(), reals(), reals()},
          .means = {0, longs(), longs()},
          .forest = {count, ints(), ints()},
          .counters = arena.take<Counters>(1),
          .keys = arena.take<std::int64_t>(cutoff_pairs(count)),
          .point_keys = longs(),
          .point_values = reals()};
}

/// Copies the points in, and counts their rows and their unusable weights and radii. The padding
/// after the last point is zeroed, because fold_distances() reads it.
template <class T>
void copy_in(const ExecutionSpace& exec, Points<T> from, const double* weights, const double* radii,
             const double* variances, const PeaksData& data) {
  const WeightedPoints to = data.points;
  for_each_worker(
      "shoal::peaks::copy_points", exec, Panel<double>::padded(to.count),
      KOKKOS_LAMBDA(const Worker& worker, int i) {
        const bool real = i < to.count;
        const auto coordinate = [&](int k) -> double {
          return real && k < from.dims ? from(i, k) : 0;
        };
        to.panel.set(worker, i, coordinate);
        const double radius = real && radii != nullptr ? radii[i] : 0;
        worker.each(to.rows.width(), [&](int k) {
          to.rows.row(i)[k] = coordinate(k);
          const bool given = real && k < from.dims;
          const double even = given ? radius * radius / from.dims : 0;
          to.variance.row(i)[k] =
              given && variances != nullptr ? variances[std::int64_t{i} * from.dims + k] : even;
        });
        worker.barrier();
        Pack<double> squares{};
        for_packs(worker, from.dims, [&](int k) {
          const Pack<double> part = load<double>(to.variance.row(i) + k);
          squares += part < 0 ? splat(infinity<double>) : part;
        });
        const double total = worker.sum<double>(squares);
        if (!worker.leads()) return;
        to.weight[i] = real ? (weights != nullptr ? weights[i] : 1) : 0;
        to.radius[i] = variances != nullptr ? Kokkos::sqrt(total) : radius;
        data.graph.density[i] = 0;
      });
  run_solo(
      "shoal::peaks::count_rows", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        constexpr double too_large = 1e150;  // smaller values can be squared without overflow
        const auto faults = [&](const double* values, double least) {
          return team.sum<int>(
              to.count, [&](int i) { return !(values[i] >= least && values[i] < too_large); });
        };
        Counters counters{};
        counters.rows = team.sum<double>(to.count, [&](int i) { return to.weight[i]; });
        if (weights != nullptr) counters.bad_weights = faults(to.weight, 1);
        counters.bad_radii = faults(to.radius, 0);
        if (team.leads()) *data.counters = counters;
      });
}

/// Checks the length of an optional column, and returns its data, or null if it is empty.
const double* column(const char* name, const Vector<const double>& values, int count) {
  if (values.size() == 0) return nullptr;
  require_length(name, values.size(), count);
  return values.data();
}

template <class T>
const double* matrix(const Matrix<const double>& variances, Points<T> points) {
  if (variances.size() == 0) return nullptr;
  require_length("variances", variances.extent(0), points.size);
  require_dims(points.dims, variances.extent_int(1));
  return variances.data();
}

}  // namespace

template <class T>
Workspace::Workspace(const ExecutionSpace& exec, Points<T> points, const PointMasses& masses,
                     const PeaksOptions& options) {
  require_usable(exec, points, "point");
  const auto count = static_cast<int>(points.size);
  result_ = allocate_result(exec, count);
  Arena needs;
  lay_out(needs, count, points.dims, result_);
  arena_ = allocate<Vector<char>>(exec, "shoal::peaks::workspace", needs.bytes);
  Arena arena{arena_.data()};
  data_ = lay_out(arena, count, points.dims, result_);

  copy_in(exec, points, column("weights", masses.weights, count),
          column("radii", masses.radii, count), matrix(masses.variances, points), data_);
  if (!options.cutoff) find_cutoff(exec, data_, options.cutoff_quantile);
  const Counters counters = Counters::read(exec, data_.counters);
  if (counters.bad_weights > 0) throw DataError("some weights are too small, or not finite");
  if (counters.bad_radii > 0)
    throw DataError("some radii or variances are too small, or not finite");
  if (counters.rows > 0x1p62) throw DataError("the weights add up to over 2^62");
  data_.means.all_rows = counters.rows;
  data_.graph.cutoff = result_.cutoff = options.cutoff.value_or(counters.cutoff);
}

template Workspace::Workspace(const ExecutionSpace&, Points<float>, const PointMasses&,
                              const PeaksOptions&);
template Workspace::Workspace(const ExecutionSpace&, Points<double>, const PointMasses&,
                              const PeaksOptions&);

}  // namespace shoal::detail
