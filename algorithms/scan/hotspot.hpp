#pragma once

#include <shoal/region_options.hpp>

#include "clever/expression_fitness.hpp"

namespace shoal::detail {

/// A set of objects has an *amount*, such as its cases, and a *base*, such as its population.
struct Tally {
  double amount = 0;
  double base = 0;
  double objects = 0;

  [[nodiscard]] KOKKOS_FUNCTION Tally operator+(Tally other) const {
    return {amount + other.amount, base + other.base, objects + other.objects};
  }
  [[nodiscard]] KOKKOS_FUNCTION Tally operator-(Tally other) const {
    return {amount - other.amount, base - other.base, objects - other.objects};
  }
  [[nodiscard]] Tally operator*(double factor) const {
    return {amount * factor, base * factor, objects * factor};
  }
  /// Returns by how much the amount exceeds what the rate of the whole would give.
  [[nodiscard]] KOKKOS_FUNCTION double excess(Tally whole) const {
    return amount - base * (whole.amount / whole.base);
  }
};

/// Rewards a region with Kulldorff's log-likelihood ratio: of one rate inside it and another
/// outside, against the same rate in both. A hot spot has at most half of the base.
class Hotspot {
 public:
  Hotspot(HotspotModel model, Direction side, const Attributes& attributes, int class_sought)
      : direction(side), model_(model), attributes_(attributes), class_(class_sought) {}

  Direction direction;
  Tally all;
  /// Holds the objects outside the hot spots that have been found. A further one must stand out
  /// from these too, or everything beside a high spot would seem low.
  Tally rest;

  std::vector<double> prepare(const FitnessData& data);
  KOKKOS_FUNCTION void statistics(std::int64_t object, Terms terms) const {
    if (model_ == HotspotModel::bernoulli) {
      terms.add(0, attributes_.labels(object) == class_ ? 1 : 0);
      terms.add(1, attributes_.labels(object) >= 0 ? 1 : 0);
    } else if (model_ == HotspotModel::normal) {
      terms.add(0, (attributes_.values(object, 0) - mean_) * per_deviation_);
      terms.add(1, 1);
    } else if (attributes_.values(object, 1) > 0) {
      terms.add(0, attributes_.values(object, 0));
      terms.add(1, attributes_.values(object, 1));
    }
  }
  [[nodiscard]] KOKKOS_FUNCTION double reward(Sums sums) const {
    return sums[1] > all.base / 2 ? 0 : standing({sums[0], sums[1]});
  }
  [[nodiscard]] std::vector<double> describe(Tally tally) const;
  /// Returns the mean, rate or share of all objects.
  [[nodiscard]] double baseline() const;

  [[nodiscard]] KOKKOS_FUNCTION double standing(Tally tally) const {
    const double overall = ratio(tally, all);
    return rest.base == all.base || overall == 0
               ? overall
               : Kokkos::min(overall,
                             tally.excess(all) * tally.excess(rest) > 0 ? ratio(tally, rest) : 0);
  }

  [[nodiscard]] KOKKOS_FUNCTION double ratio(Tally part, Tally whole) const {
    const double share = part.base / whole.base;
    const double excess = part.excess(whole);
    // Rounding alone must not make a hot spot of data that is the same everywhere.
    const double least = 1e-9 * Kokkos::abs(part.amount);
    const bool counts = (excess > least && direction != Direction::low) ||
                        (excess < -least && direction != Direction::high);
    if (!counts || !(share > 0 && share < 1)) return 0;
    if (model_ == HotspotModel::normal) {
      const double explained = excess * excess / (part.base * (1 - share) * all.base);
      return -all.base / unit_ / 2 * Kokkos::log(Kokkos::max(1 - explained, 1e-12));
    }
    const double of_cases = divergence(part.amount, whole.amount, share);
    if (model_ == HotspotModel::poisson) return of_cases;
    return (of_cases + divergence(part.base - part.amount, whole.base - whole.amount, share)) /
           unit_;
  }

 private:
  /// Compares `inside` of `total` draws with the share that chance would put inside.
  KOKKOS_FUNCTION static double divergence(double inside, double total, double share) {
    const double outside = total - inside;
    return (inside > 0 ? inside * Kokkos::log(inside / (total * share)) : 0) +
           (outside > 0 ? outside * Kokkos::log(outside / (total * (1 - share))) : 0);
  }

  HotspotModel model_;
  Attributes attributes_;
  int class_;
  /// Under the normal model, the amounts are z-scores.
  double mean_ = 0;
  double per_deviation_ = 1;
  double unit_ = 1;  ///< the weight that is as much evidence as one object
};

}  // namespace shoal::detail
