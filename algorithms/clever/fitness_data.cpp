#include <shoal/detail/checks.hpp>
#include <shoal/detail/clever/fitness_data.hpp>
#include <shoal/detail/message.hpp>
#include <shoal/limits.hpp>

namespace shoal::detail::climb {
namespace {

/// One item of a kernel's work is this many rows of one column.
constexpr std::int64_t item_rows = 256;

/// Calls body(column, first row, end) for each item.
template <class Body>
struct EachColumnPiece {
  std::int64_t rows;
  int columns;
  Body body;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t first = item / columns * item_rows;
    body(static_cast<int>(item % columns), first, Kokkos::min(first + item_rows, rows));
  }
};

template <class Body>
void for_each_column_piece(const ExecutionSpace& exec, Points<double> values, const Body& body) {
  Kokkos::parallel_for("shoal::clever::moments",
                       range(exec, divide_up(values.size, item_rows) * values.dims),
                       EachColumnPiece<Body>{values.size, values.dims, body});
}

/// Returns, for each column, its greatest value and the negative of its least.
std::vector<double> extremes_of(const ExecutionSpace& exec, Points<double> values,
                                const Communicator& ranks) {
  const auto greatest = allocate<Matrix<double>>(exec, "shoal::clever::extremes", values.dims, 2);
  set_all(exec, greatest, -infinity<double>);
  for_each_column_piece(
      exec, values, KOKKOS_LAMBDA(int k, std::int64_t first, std::int64_t end) {
        double high = values(first, k);
        double low = high;
        for (std::int64_t i = first; i < end; ++i) {
          high = Greater{}(values(i, k), high);
          low = Lesser{}(values(i, k), low);
        }
        // The additions of zero turn -0 into 0. The two compare equal, so otherwise the result
        // would depend on the order of the updates.
        Kokkos::atomic_max(&greatest(k, 0), high + 0);
        Kokkos::atomic_max(&greatest(k, 1), 0 - low);
      });
  std::vector<double> extremes = to_vector(exec, greatest);
  ranks.max(std::span(extremes));
  return extremes;
}

/// Says how a column's values become fixed-point terms.
struct TermScaling {
  double origin;
  double scale;
};

/// Returns, for each column, the sum of value - origin or of its square, each times its weight
/// over the heaviest. The whole and fractional
/// parts of the scaled terms are summed in separate words.
std::vector<double> sums_of(const ExecutionSpace& exec, Points<double> values,
                            const Communicator& ranks,
                            const std::vector<TermScaling>& host_scalings, bool squares,
                            double resolution, const ObjectWeights& weights) {
  const auto scalings = upload(exec, "shoal::clever::terms", host_scalings);
  const auto words = zeros<Matrix<std::int64_t>>(exec, "shoal::clever::sums", values.dims, 2);
  const double fine = 1 / resolution;
  for_each_column_piece(
      exec, values, KOKKOS_LAMBDA(int k, std::int64_t first, std::int64_t end) {
        const TermScaling scaling = scalings(k);
        std::int64_t wholes = 0;
        std::int64_t fractions = 0;
        for (std::int64_t i = first; i < end; ++i) {
          const double offset = values(i, k) - scaling.origin;
          const double scaled = (squares ? offset * offset : offset) * scaling.scale *
                                (weights[i] / weights.heaviest);
          const auto whole = static_cast<std::int64_t>(scaled);
          wholes += whole;
          fractions += static_cast<std::int64_t>((scaled - static_cast<double>(whole)) * fine);
        }
        Kokkos::atomic_add(&words(k, 0), wholes);
        Kokkos::atomic_add(&words(k, 1), fractions);
      });
  std::vector<std::int64_t> totals = to_vector(exec, words);
  ranks.sum(totals);
  std::vector<double> sums;
  for (std::size_t k = 0; k < host_scalings.size(); ++k) {
    const double fraction = static_cast<double>(totals[2 * k + 1]) * resolution;
    sums.push_back((static_cast<double>(totals[2 * k]) + fraction) / host_scalings[k].scale);
  }
  return sums;
}

/// Returns the sum of the weights, over the heaviest.
double weight_of(const ExecutionSpace& exec, std::int64_t objects, const Communicator& ranks,
                 double resolution, const ObjectWeights& weights) {
  std::int64_t total = 0;
  Kokkos::parallel_reduce(
      "shoal::clever::total_weight", range(exec, objects),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & sum) {
        sum += static_cast<std::int64_t>(weights[i] / weights.heaviest / resolution);
      },
      total);
  return static_cast<double>(ranks.sum_of(total)) * resolution;
}

}  // namespace

ObjectWeights weights_of(const ExecutionSpace& exec, std::int64_t objects,
                         const Communicator& ranks, std::span<const double> weights) {
  if (!ranks.max_of(!weights.empty())) return {};
  const std::vector<double> own = download(exec, weights.data(), weights.size());
  double heaviest = 0;
  double lightest = max_weight;
  together(ranks, [&] {
    require_length("weights", own.size(), objects);
    for (const double weight : own) {
      if (!(weight >= 0 && weight <= max_weight)) throw DataError("a weight is not from 0 to 1e30");
      heaviest = std::max(heaviest, weight);
      lightest = std::min(lightest, weight);
    }
  });
  heaviest = ranks.max_of(heaviest);
  if (heaviest < least_weight) throw DataError("every weight is zero");
  // A lighter object would be lost in the rounding of the sums.
  const double least = heaviest * resolution_for(ranks.sum_of(objects)) * 0x1p16;
  return {weights.data(), true, heaviest, std::max(ranks.min_of(lightest), least)};
}

FitnessData data_without_distances(const ExecutionSpace& exec, std::int64_t objects,
                                   const Communicator& ranks, std::span<const double> weights) {
  const std::int64_t all = ranks.sum_of(objects);
  return {.exec = exec,
          .objects = objects,
          .resolution = resolution_for(all),
          .ranks = ranks,
          .all_objects = all,
          .weights = weights_of(exec, objects, ranks, weights)};
}

std::optional<double> greatest_dwarfed(const std::vector<double>& sample, double bound) {
  constexpr double dwarfing = 1e9;
  double greatest = 0;
  std::size_t count = 0;
  for (const double distance : sample) {
    if (!(distance > 0 && distance < bound / dwarfing)) continue;
    greatest = std::max(greatest, distance);
    ++count;
  }
  if (count <= sample.size() / 50) return {};
  return greatest;
}

void limit_distances(const ExecutionSpace& exec, const Vector<double>& distances, double limit) {
  Kokkos::parallel_for(
      "shoal::clever::limit_distances", range(exec, distances.extent_int(0)),
      KOKKOS_LAMBDA(std::int64_t i) { distances(i) = Kokkos::min(distances(i), limit); });
}

std::vector<double> weighted_bounds(std::vector<double> bounds, const ObjectWeights& weights) {
  if (!weights.are_given || bounds.empty()) return bounds;
  bounds.push_back(1);
  for (double& bound : bounds) bound *= weights.heaviest;
  return bounds;
}

std::vector<Moments> moments_of(const ExecutionSpace& exec, const Matrix<const double>& values,
                                const Communicator& ranks, const ObjectWeights& weights) {
  const Points<double> points = as_points(values);
  const std::int64_t rows = ranks.sum_of(points.size);
  std::vector<Moments> moments(points.dims);
  if (rows == 0) return moments;
  const double resolution = resolution_for(rows);
  const std::vector<double> extremes = extremes_of(exec, points, ranks);
  std::vector<TermScaling> scalings;
  for (std::size_t k = 0; k < moments.size(); ++k) {
    moments[k].count = rows;
    moments[k].max = extremes[2 * k];
    moments[k].min = 0 - extremes[2 * k + 1];
    scalings.push_back(
        {moments[k].min, scales_for({moments[k].max - moments[k].min}, resolution)[0]});
  }
  const std::vector<double> sums =
      sums_of(exec, points, ranks, scalings, false, resolution, weights);
  auto weight = static_cast<double>(rows);
  if (weights.are_given) weight = weight_of(exec, points.size, ranks, resolution, weights);
  for (std::size_t k = 0; k < moments.size(); ++k) {
    const double width = moments[k].max - moments[k].min;
    moments[k].mean = moments[k].min + sums[k] / weight;
    scalings[k] = {moments[k].mean, scales_for({width * width}, resolution)[0]};
  }
  const std::vector<double> squares =
      sums_of(exec, points, ranks, scalings, true, resolution, weights);
  for (std::size_t k = 0; k < moments.size(); ++k)
    moments[k].m2 = squares[k] * (static_cast<double>(rows) / weight);
  return moments;
}

std::vector<double> scales_for(const std::vector<double>& bounds, double resolution) {
  if (bounds.empty()) throw InvalidArgument("a fitness of sums needs at least one statistic");
  std::vector<double> scales;
  for (const double bound : bounds) {
    if (!(bound >= 0 && std::isfinite(bound))) {
      throw InvalidArgument("the bounds from a fitness's prepare() must be finite and at least 0");
    }
    constexpr double least_bound = 1e-280;  // keeps the scale finite
    scales.push_back(std::ldexp(1 / resolution, -std::ilogb(std::max(bound, least_bound))));
  }
  return scales;
}

std::vector<double> agreed_scales(const std::vector<double>& bounds, const FitnessData& data) {
  const std::vector<double> first = data.ranks.list_of(0, bounds);
  std::vector<double> scales;
  together(data.ranks, [&] {
    scales = scales_for(bounds, data.resolution);
    if (bounds != first) throw InvalidArgument("prepare() must give the same bounds on all ranks");
  });
  return scales;
}

Matrix<double> spaced_points(const ExecutionSpace& exec, const Objects& objects, int most) {
  const std::int64_t total = objects.shard.rows();
  std::vector<std::int64_t> rows(std::min<std::int64_t>(total, most));
  for (std::int64_t i = 0; i < std::ssize(rows); ++i) rows[i] = i * total / std::ssize(rows);
  return points_at(exec, objects, rows);
}

std::pair<double, double> mean_and_max(const ExecutionSpace& exec, const Objects& objects,
                                       const Vector<double>& distances) {
  const auto count = static_cast<std::int64_t>(distances.size());
  double max = 0;
  Kokkos::parallel_reduce(
      "shoal::clever::max_distance", range(exec, count),
      KOKKOS_LAMBDA(std::int64_t i, double& greatest) {
        greatest = Greater{}(distances(i) >= 0 ? distances(i) : infinity<double>, greatest);
      },
      Kokkos::Max<double>(max));
  max = objects.shard.ranks().max_of(max);
  if (std::isinf(max)) throw DataError("the metric gave a distance that is negative or not finite");

  const double scale = scales_for({max}, resolution_for(objects.shard.rows())).front();
  std::int64_t total = 0;
  Kokkos::parallel_reduce(
      "shoal::clever::mean_distance", range(exec, count),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & sum) {
        sum += static_cast<std::int64_t>(distances(i) * scale);
      },
      total);
  total = objects.shard.ranks().sum_of(total);
  return {static_cast<double>(total) / scale / static_cast<double>(objects.shard.rows()), max};
}

}  // namespace shoal::detail::climb
