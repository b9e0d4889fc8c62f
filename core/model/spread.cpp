#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <shoal/spread.hpp>

namespace shoal {
namespace {

/// Each part describes one row, or the rows of one micro-cluster, in one coordinate.
using Parts = std::vector<Moments>;

Moments sum_of(std::span<const Moments> parts) {
  Moments sum;
  for (const Moments& part : parts) sum.join(part);
  return sum;
}

/// Returns how many parts from that end on hold at most `weight` rows together.
std::size_t parts_within(auto part, std::int64_t weight) {
  std::size_t count = 0;
  for (; (weight -= part->count) >= 0; ++part) ++count;
  return count;
}

/// Returns the median distance from `centre` of the parts that are not at it.
double usual_distance(const Parts& parts, double centre, double noise) {
  std::vector<double> distances;
  for (const Moments& part : parts) {
    if (std::abs(part.mean - centre) > noise) distances.push_back(std::abs(part.mean - centre));
  }
  std::ranges::sort(distances);
  return distances.empty() ? 0 : distances[(distances.size() - 1) / 2];
}

/// Returns the sum of squares within the groups of these sorted parts. Each group has at least
/// `least` rows, and is over ten deviations from the next.
double squares_within_groups(std::span<const Moments> parts, std::int64_t least) {
  const Moments all = sum_of(parts);
  std::size_t cut = 0;
  double gap = 0;
  std::int64_t before = 0;
  for (std::size_t i = 1; i < parts.size(); ++i) {
    before += parts[i - 1].count;
    if (std::min(before, all.count - before) < least || parts[i].min - parts[i - 1].max <= gap)
      continue;
    gap = parts[i].min - parts[i - 1].max;
    cut = i;
  }
  if (cut == 0) return all.m2;
  const double squares = squares_within_groups(parts.first(cut), least) +
                         squares_within_groups(parts.subspan(cut), least);
  return gap * gap > 100 * squares / static_cast<double>(all.count) ? squares : all.m2;
}

double grain_of(Parts& parts, const Moments& tame, double noise) {
  std::erase_if(parts,
                [&](const Moments& part) { return part.mean < tame.min || part.mean > tame.max; });
  std::ranges::sort(parts, {}, &Moments::mean);
  const double squares = squares_within_groups(parts, std::max<std::int64_t>(tame.count / 50, 10));
  const double grain = std::sqrt(squares / static_cast<double>(tame.count));
  // Groups of equal values are those of a column that is rounded.
  return grain > noise ? grain : tame.deviation();
}

/// Differences of up to `noise` are errors of rounding.
ColumnSpread spread_of(Parts& parts, double noise) {
  constexpr std::int64_t tail_share = 20;
  constexpr double gap = 3;
  ColumnSpread spread{sum_of(parts)};
  Moments& all = spread.all;
  if (all.max - all.min <= noise) all = {all.count, all.mean, all.mean, all.mean, 0};
  spread.tame = all;
  // A twentieth of the rows that lay beyond such a gap would be over four deviations away.
  if (std::max(all.max - all.mean, all.mean - all.min) <= 4 * all.deviation()) return spread;

  std::ranges::sort(parts, {}, &Moments::mean);
  std::size_t first = parts_within(parts.begin(), all.count / tail_share);
  std::size_t end = parts.size() - parts_within(parts.rbegin(), all.count / tail_share);
  Moments& tame = spread.tame = sum_of(std::span(parts).subspan(first, end - first));
  spread.is_sparse = tame.max - tame.min <= noise;
  const double least = spread.is_sparse ? usual_distance(parts, tame.mean, noise) : 0;
  for (;;) {
    const double reach = gap * std::max(tame.max - tame.min, least);
    if (first > 0 && tame.min - parts[first - 1].mean <= reach) {
      tame.join(parts[--first]);
    } else if (end < parts.size() && parts[end].mean - tame.max <= reach) {
      tame.join(parts[end++]);
    } else {
      return spread;
    }
  }
}

/// The golden ratio picks a row within each stretch, so that no period of the input is favoured.
double place_in_stretch(std::int64_t stretch) {
  return std::fmod(static_cast<double>(stretch) * std::numbers::phi, 1);
}

/// fill(k, parts) describes coordinate k, and returns its noise.
template <class Fill>
std::vector<ColumnSpread> measure(int dims, const Fill& fill) {
  std::vector<ColumnSpread> spreads;
  Parts parts;
  double narrowest = INFINITY;
  for (int k = 0; k < dims; ++k) {
    const double noise = fill(k, parts);
    ColumnSpread& spread = spreads.emplace_back(spread_of(parts, noise));
    spread.grain = spread.tame.deviation();
    if (spread.grain > 0 && !spread.is_sparse) narrowest = std::min(narrowest, spread.grain);
  }
  // Finding the groups takes a sort, and matters only for a column that is much the wider.
  for (int k = 0; k < dims; ++k) {
    if (spreads[k].grain < 10 * narrowest || spreads[k].is_sparse) continue;
    const double noise = fill(k, parts);
    spreads[k].grain = grain_of(parts, spreads[k].tame, noise);
  }
  return spreads;
}

}  // namespace

std::vector<std::int64_t> spread_sample(std::int64_t rows) {
  const std::int64_t size = std::min(rows, spread_sample_rows);
  std::vector<std::int64_t> sample;
  for (std::int64_t i = 0; i < size; ++i) {
    const std::int64_t first = rows * i / size;
    const std::int64_t end = rows * (i + 1) / size;
    const auto length = static_cast<double>(end - first);
    sample.push_back(first + static_cast<std::int64_t>(place_in_stretch(i) * length));
  }
  return sample;
}

std::vector<std::int64_t> weighted_sample(std::span<const double> weights, std::int64_t size) {
  std::vector<double> ends(weights.size());
  std::partial_sum(weights.begin(), weights.end(), ends.begin());
  std::vector<std::int64_t> sample;
  for (std::int64_t i = 0; i < size && !ends.empty() && ends.back() > 0; ++i) {
    const double place = static_cast<double>(i) + place_in_stretch(i);
    const auto row =
        std::ranges::upper_bound(ends, ends.back() * place / static_cast<double>(size));
    sample.push_back(std::min(row - ends.begin(), std::ssize(ends) - 1));
  }
  return sample;
}

std::vector<ColumnSpread> spreads_of(std::span<const double> points, int dims) {
  return measure(dims, [&](int k, Parts& parts) {
    parts.resize(points.size() / dims);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const double value = points[i * dims + k];
      parts[i] = {1, value, value, value, 0};
    }
    return parts.empty() ? 0 : 1e-14 * std::abs(parts[0].mean);
  });
}

std::vector<ColumnSpread> spreads_of(const StreamModel& micro, const Scaling& scaling) {
  // Centroids are summed in fixed point, so their rounding grows with the radii.
  std::vector<double> radii = {0};
  for (std::size_t i = 0; i < micro.size(); ++i) radii.push_back(micro.radius(i));
  std::ranges::sort(radii);
  const double rounding = 1e-10 * radii[radii.size() * 3 / 4];

  // Parts count whole rows, so weights that may be fractions are put in a fine unit.
  const double weight = std::reduce(micro.weight.begin(), micro.weight.end());
  const double per_weight = std::ranges::equal(micro.weight, micro.count) ? 1 : 0x1p40 / weight;

  return measure(micro.dims, [&](int k, Parts& parts) {
    parts.resize(micro.size());
    const double scale = scaling.scale[k];
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const double mean = micro.centroid[i * micro.dims + k] * scale + scaling.offset[k];
      Moments& part = parts[i];
      const std::int64_t rows = std::max(std::llround(micro.weight[i] * per_weight), 1LL);
      const double squares =
          micro.m2[i * micro.dims + k] * (static_cast<double>(rows) / micro.weight[i]);
      part = {rows, mean, mean, mean, squares * scale * scale};
      // The rows of a micro-cluster are taken to be spread evenly.
      part.min -= std::numbers::sqrt3 * part.deviation();
      part.max += std::numbers::sqrt3 * part.deviation();
    }
    const double size = std::abs(scaling.offset[k]) + (parts.empty() ? 0 : std::abs(parts[0].mean));
    return rounding * scale + 1e-14 * size;
  });
}

}  // namespace shoal
