#include "surroundings.hpp"

#include <shoal/detail/reorder.hpp>
#include <shoal/detail/rows.hpp>
#include <shoal/detail/tuning.hpp>
#include <shoal/pairwise_distances.hpp>
#include <shoal/spread.hpp>

namespace shoal::detail {
namespace {

/// The score averages over two shares of the weight. The wide one keeps a small group of anomalies
/// from hiding itself, and the narrow one notices a row that lies just off the data.
constexpr int scales = 2;
constexpr std::array<double, scales> shares = {0.05, 0.002};
/// No share has fewer rows than this, so a lone anomaly never looks like its own surroundings.
constexpr double least_rows = 20;
/// A coordinate counts in units of its local variance, which is shrunk towards the mean over all
/// coordinates: by this share, and by as much again as this many rows with that mean would add.
constexpr double least_shrinkage = 0.01;
constexpr double prior_rows = 10;

/// The micro-clusters among which surroundings are sought. The two vectors are padded with zeros.
struct Sources {
  int count;
  Matrix<double> centroids;
  PaddedStorage centroid;
  PaddedStorage variance;
  Vector<double> share;
  Vector<double> squared_radius;
};

/// Takes all micro-clusters, or a sample by weight if there are many.
Sources sources_of(const ExecutionSpace& exec, const StreamModel& micro, double weight) {
  constexpr std::size_t most = 2048;
  std::vector<std::int64_t> chosen(micro.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  if (micro.size() > most) chosen = weighted_sample(micro.weight, most);
  const auto count = static_cast<int>(chosen.size());
  const std::size_t padded = PaddedRows::width_for(count);
  std::vector<double> centroid(padded * micro.dims);
  std::vector<double> variance(padded * micro.dims);
  std::vector<double> share(padded);
  std::vector<double> squared_radius(padded);
  for (std::size_t j = 0; j < padded; ++j) {
    const std::int64_t i = chosen[std::min(j, chosen.size() - 1)];
    for (int k = 0; k < micro.dims; ++k) {
      centroid[j * micro.dims + k] = micro.centroid[i * micro.dims + k];
      squared_radius[j] += variance[j * micro.dims + k] =
          micro.m2[i * micro.dims + k] / micro.weight[i];
    }
    if (j < chosen.size()) share[j] = micro.size() > most ? 1.0 / most : micro.weight[i] / weight;
  }
  constexpr const char* label = "shoal::score::sources";
  const Matrix<double> centroids = upload_rows(exec, label, centroid, micro.dims);
  const Matrix<double> variances = upload_rows(exec, label, variance, micro.dims);
  return {count,
          centroids,
          {exec, label, as_points(centroids)},
          {exec, label, as_points(variances)},
          upload(exec, label, share),
          upload(exec, label, squared_radius)};
}

/// For each point and scale, finds the mean offset from the point, and the mean squared offset,
/// of the nearest share of all weight. A source counts at its squared distance plus radius.
struct SumNearest {
  PaddedRows points;
  Matrix<double> squared;  ///< from each point to each source
  int count;
  PaddedRows centroid;
  PaddedRows variance;
  const double* share;
  const double* squared_radius;
  Kokkos::Array<double, scales> wanted;
  PaddedRows sums;  ///< two rows for each point and scale; zero at first

  [[nodiscard]] KOKKOS_FUNCTION Pack<double> costs(int i, int j) const {
    return load<double>(&squared(i, j)) + load<double>(squared_radius + j);
  }

  [[nodiscard]] KOKKOS_FUNCTION double share_up_to(const Worker& worker, int i, double cost) const {
    Pack<double> sum{};
    for_packs(worker, count,
              [&](int j) { sum += costs(i, j) <= cost ? load<double>(share + j) : splat(0.0); });
    return worker.sum<double>(sum);
  }

  KOKKOS_FUNCTION void operator()(const Worker& worker, int i) const {
    Pack<double> greatest{};
    Pack<double> least = splat(infinity<double>);
    for_packs(worker, count, [&](int j) {
      greatest = Greater{}(costs(i, j), greatest);
      least = costs(i, j) > 0 ? Lesser{}(costs(i, j), least) : least;
    });
    auto high = Kokkos::bit_cast<std::int64_t>(worker.max<double>(greatest));
    const auto least_above_zero = Kokkos::bit_cast<std::int64_t>(worker.min<double>(least));
    const double at_zero = share_up_to(worker, i, 0);
    double within = 1;
    for (int scale = 0; scale < scales; ++scale) {
      // Costs have the same order as their bits. The bisection ends once the bounds are within 6%,
      // and the sources between them give equal parts of what is lacking.
      constexpr std::int64_t close = std::int64_t{1} << 48;
      const bool is_pile = at_zero >= wanted[scale] || high == 0;
      std::int64_t low = is_pile ? -1 : least_above_zero - 1;
      double below = is_pile ? 0 : at_zero;
      if (is_pile) high = 0, within = at_zero;
      while (high - low > close) {
        const std::int64_t middle = low + (high - low) / 2;
        const double found = share_up_to(worker, i, Kokkos::bit_cast<double>(middle));
        const bool is_enough = found >= wanted[scale];
        (is_enough ? high : low) = middle;
        (is_enough ? within : below) = found;
      }
      const double part = within > below ? (wanted[scale] - below) / (within - below) : 1;
      add(worker, i, scale, low < 0 ? -1 : Kokkos::bit_cast<double>(low),
          Kokkos::bit_cast<double>(high), part);
    }
  }

  KOKKOS_FUNCTION void add(const Worker& worker, int i, int scale, double low, double high,
                           double part) const {
    double* const first = sums.row(2 * (std::int64_t{i} * scales + scale));
    double* const second = first + sums.width();
    for (int j = 0; j < count; ++j) {
      const double cost = squared(i, j) + squared_radius[j];
      if (cost > high) continue;
      const double weight = share[j] * (cost > low ? part : 1) / wanted[scale];
      for_packs(worker, points.dims, [&](int k) {
        const Pack<double> offset =
            load<double>(centroid.row(j) + k) - load<double>(points.row(i) + k);
        store(first + k, load<double>(first + k) + offset * weight);
        store(second + k, load<double>(second + k) +
                              (offset * offset + load<double>(variance.row(j) + k)) * weight);
      });
    }
  }
};

/// Appends the surroundings of a centroid, from its rows of SumNearest::sums.
void append(Surroundings& all, const double* centroid, const double* sums, std::ptrdiff_t width,
            const std::array<double, scales>& rows) {
  const int dims = all.dims;
  const auto offset = [&](int scale, int k) { return sums[width * 2 * scale + k]; };
  const auto variance = [&](int scale, int k) {
    return std::max(sums[width * (2 * scale + 1) + k] - offset(scale, k) * offset(scale, k), 0.0);
  };
  std::array<double, scales> total{};
  for (int scale = 0; scale < scales; ++scale) {
    for (int k = 0; k < dims; ++k) total[scale] += variance(scale, k);
  }
  double base = total[0] + total[1];
  for (int k = 0; k < dims; ++k) {
    const auto factor = [&](int scale) {
      const double shrinkage = least_shrinkage + prior_rows / rows[scale];
      return total[scale] > 0
                 ? (1 + shrinkage) / (variance(scale, k) / total[scale] * dims + shrinkage)
                 : 1;
    };
    // The two scales' parabolas add up to one, as two weighted points do.
    const double wide = factor(0);
    const double narrow = factor(1);
    double mean = offset(0, k);
    MomentUpdate(wide, narrow).join(mean, base, offset(1, k), 0.0);
    all.centre.push_back(centroid[k] + mean);
    all.factor.push_back(wide + narrow);
  }
  all.base.push_back(base);
}

/// Returns the mean score of the rows, without the highest twentieth unless all others have 0. A
/// flood of equal rows must not make all others look strange, so no micro-cluster counts for more
/// than a few usual ones.
double ordinary_score(const Surroundings& all, const StreamModel& micro, double weight) {
  constexpr double usual_ones = 4;
  const double most = usual_ones * weight / static_cast<double>(micro.size());
  std::vector<double> scores;
  double counted = 0;
  for (std::size_t i = 0; i < micro.size(); ++i) {
    scores.push_back(all.score_of(micro, i));
    counted += std::min(micro.weight[i], most);
  }
  double sum = 0;
  double taken = 0;
  for (const std::size_t i : order_of(scores)) {
    const double room = (1 - shares[0]) * counted - taken;
    if (room <= 0 && sum > 0) break;
    const double own = std::min({micro.weight[i], most, room > 0 ? room : most});
    sum += own * scores[i];
    taken += own;
  }
  constexpr double least = 1e-50;  // keeps the square of every score finite
  return sum > 0 ? std::max(sum / taken, least) : 1;
}

}  // namespace

double Surroundings::score_of(const StreamModel& micro, std::size_t i) const {
  double squared = base[i];
  for (int k = 0; k < dims; ++k) {
    const std::size_t at = i * dims + k;
    squared += term(i, k, micro.centroid[at]) + factor[at] * micro.m2[at] / micro.weight[i];
  }
  return std::sqrt(squared);
}

Surroundings surroundings_of(const ExecutionSpace& exec, const StreamModel& micro) {
  const double weight = std::accumulate(micro.weight.begin(), micro.weight.end(), 0.0);
  const Sources sources = sources_of(exec, micro, weight);
  const Matrix<double> centroids =
      upload_rows(exec, "shoal::score::centroids", micro.centroid, micro.dims);
  const PaddedStorage points(exec, "shoal::score::points", as_points(centroids));
  const double rows = weight / micro.mean_weight.value_or(1);
  const auto wanted = [&](int scale) {
    return std::min(std::max(shares[scale], least_rows / rows), 1.0);
  };

  const auto count = static_cast<int>(micro.size());
  const int block = std::clamp(Tuning::block_values / 16 / sources.count, 1, count);
  const auto squared =
      allocate<Matrix<double>>(exec, "shoal::score::distances", block, sources.centroids.extent(0));
  Surroundings all{micro.dims};
  for (int first = 0; first < count; first += block) {
    const int size = std::min(block, count - first);
    const Matrix<double> part(squared.data(), size, squared.extent(1));
    pairwise_distances(exec, Matrix<double>(row_of(centroids, first), size, micro.dims),
                       sources.centroids, SquaredEuclidean{}, part);
    const PaddedStorage sums(exec, "shoal::score::sums", 2 * scales * size, micro.dims);
    for_each_worker("shoal::score::surroundings", exec, size,
                    SumNearest{points.rows().from(first),
                               part,
                               sources.count,
                               sources.centroid.rows(),
                               sources.variance.rows(),
                               sources.share.data(),
                               sources.squared_radius.data(),
                               {wanted(0), wanted(1)},
                               sums.rows()});
    const std::ptrdiff_t width = sums.rows().width();
    const std::vector<double> host = download(exec, sums.rows().data, width * 2 * scales * size);
    for (int i = 0; i < size; ++i) {
      append(all, &micro.centroid[std::size_t(first + i) * micro.dims],
             &host[width * 2 * scales * i], width, {wanted(0) * rows, wanted(1) * rows});
    }
  }

  const double unit = ordinary_score(all, micro, weight);
  for (std::vector<double>* terms : {&all.factor, &all.base}) {
    for (double& term : *terms) term /= unit * unit;
  }
  return all;
}

}  // namespace shoal::detail
