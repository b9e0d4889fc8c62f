#include "device/clever_job.hpp"

#include <shoal/clever.hpp>

#include "device/fit_scaling.hpp"
#include "device/transfer.hpp"

namespace shoal::cli {
namespace {

/// Turns rows of coordinates into the points that a result's metric takes.
class Placer {
 public:
  Placer(const ExecutionSpace& exec, const io::SavedRegions& saved)
      : swaps_(saved.on_globe() && saved.scaling.sphere->latitude == 1),
        load_(exec, saved.on_globe() ? Scaling::unscaled(2) : saved.scaling) {}

  Matrix<const double> operator()(std::span<const double> rows) {
    if (swaps_) {
      swapped_.assign(rows.begin(), rows.end());
      for (std::size_t i = 0; i < rows.size(); i += 2) std::swap(swapped_[i], swapped_[i + 1]);
    }
    const Points<double> points = load_(swaps_ ? swapped_ : rows);
    return Matrix<const double>(points.data, points.size, points.dims);
  }

 private:
  bool swaps_;
  std::vector<double> swapped_;
  PointLoader load_;
};

template <class Use>
auto with_metric(const io::SavedRegions& saved, const Use& use) {
  if (saved.on_globe()) return use(Haversine{});
  return saved.metric == "manhattan" ? use(Manhattan{}) : use(Euclidean{});
}

/// Moves the rows to the device, where convert(block) has put each block, `dims` numbers a row.
template <class Convert>
Matrix<double> drain(const ExecutionSpace& exec, RowBlocks& rows, int dims, Convert&& convert) {
  auto matrix = detail::allocate<Matrix<double>>(exec, "shoal::clever::input", rows.rows, dims);
  double* next = matrix.data();
  for (std::vector<double>& block : rows.blocks) {
    const auto converted = convert(block);
    detail::copy_n<MemorySpace, MemorySpace>(exec, next, converted.data(), converted.size());
    exec.fence("shoal::clever::input");
    next += converted.size();
    block = std::vector<double>();
  }
  return matrix;
}

Matrix<double> drain(const ExecutionSpace& exec, RowBlocks& rows) {
  return drain(exec, rows, rows.columns, Upload<double>(exec));
}

Matrix<double> scaled_points(const ExecutionSpace& exec, std::optional<Normalization> normalize,
                             ObjectTable& table, io::SavedRegions& saved) {
  RowBlocks& rows = table.coordinates;
  if (normalize == Normalization::none || (!normalize && rows.columns <= 2)) {
    return drain(exec, rows, saved.dims(), Placer(exec, saved));
  }
  const std::optional<Sphere> sphere = saved.scaling.sphere;
  PointLoader load(exec, saved.scaling);
  Matrix<double> points = drain(exec, rows, saved.scaling.dims(), [&](const auto& block) {
    const Points<double> loaded = load(block);
    return std::span(loaded.data, loaded.size * loaded.dims);
  });
  const std::vector<Moments> moments =
      detail::climb::moments_of(exec, points, Communicator(table.shards));
  if (normalize) {
    saved.scaling = Scaling::fit(*normalize, moments, sphere);
    Scaling of_points = saved.scaling;
    of_points.sphere.reset();
    Scaler scaler(exec, of_points);
    scaler.apply(points, points);
    exec.fence("shoal::clever::scale");
  } else if (const auto problem = spread_complaint(moments, sphere, saved.columns, "")) {
    throw DataError(*problem);
  }
  return points;
}

/// Calls search(fitness) with the fitness of the call.
template <class Search>
CleverResult with_fitness(const ExecutionSpace& exec, const CleverCall& call, ObjectTable& table,
                          const Search& search) {
  const Matrix<double> values = drain(exec, table.values);
  switch (*call.fitness) {
    case FitnessKind::purity: {
      Upload<int> upload(exec);
      return search(Purity(upload(table.labels), call.reward));
    }
    case FitnessKind::variance:
      return search(Variance(values, call.reward));
    case FitnessKind::compactness:
      return search(Compactness(call.reward));
    case FitnessKind::colocation:
      return search(Colocation(values, call.reward));
    case FitnessKind::correlation:
      return search(Correlation(values, call.reward));
    case FitnessKind::regression:
      return search(Regression(values, call.reward));
    default:
      return search(Medoids());
  }
}

template <class F>
RewardOptions reward_in_force([[maybe_unused]] const F& fitness) {
  RewardOptions reward;
  if constexpr (std::derived_from<F, RewardedFitness>) {
    reward = {fitness.form.threshold, fitness.form.nu, fitness.form.beta};
  }
  return reward;
}

}  // namespace

std::vector<int> find_regions(const CleverCall& call, ObjectTable& table,
                              const CleverControl& control, io::SavedRegions& saved) {
  const ExecutionSpace exec;
  const bool given = saved.columns.empty();
  const Matrix<double> objects =
      given ? drain(exec, table.distances) : scaled_points(exec, call.normalize, table, saved);
  const CleverResult result = with_fitness(exec, call, table, [&](auto fitness) {
    CleverResult found =
        given ? clever(exec, DistanceMatrix<Matrix<double>>{objects}, fitness, call.search, control)
              : with_metric(saved, [&](const auto& metric) {
                  return clever(exec, objects, metric, fitness, call.search, control);
                });
    saved.reward = reward_in_force(fitness);
    return found;
  });

  saved.model = static_cast<const CleverModel&>(result);
  const std::vector<std::int64_t>& representatives = result.best().representatives;
  saved.input_rows = table.input_rows(representatives);
  if (!given) {
    saved.points = table.collect<double>(representatives, saved.dims(), [&](auto own, auto&&...) {
      return detail::to_vector(exec, Kokkos::subview(objects, own, Kokkos::ALL));
    });
  }
  return detail::to_vector(exec, result.labels);
}

void label_rows(const io::SavedRegions& saved, Input& input,
                const std::function<void(const io::RowLabels&)>& take) {
  const ExecutionSpace exec;
  const auto representatives = detail::allocate<Matrix<double>>(
      exec, "shoal::assign::representatives", saved.model.regions.size(), saved.dims());
  detail::from_vector(exec, representatives, saved.points);
  Placer place(exec, saved);
  input.expect_places(saved.scaling.sphere);
  while (const io::Chunk* chunk = input.next()) {
    const Vector<int> regions = with_metric(saved, [&](const auto& metric) {
      return assign_regions(exec, place(chunk->values), representatives, metric);
    });
    take({detail::to_vector(exec, regions), chunk->skipped});
  }
}

}  // namespace shoal::cli
