// The Lagrangian relaxation of the p-median problem gives each object a *price*, and opens the
// medoids that undercut those prices by the most. Subgradient steps raise the price of an object
// that no medoid serves, and lower that of one that several do. The medoids that it opens along the
// way are near the best, and swaps finish them, as in Schubert and Rousseeuw's FasterPAM.

#include "medoid_start.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace shoal::detail::climb {
namespace {

/// Holds a set of medoids, with each object's costs at its two cheapest.
class MedoidSet {
 public:
  MedoidSet(std::span<const double> costs, int objects, std::vector<int> rows)
      : costs_(costs),
        objects_(objects),
        rows_(std::move(rows)),
        owner_(objects),
        first_(objects),
        second_(objects) {
    assign();
  }

  [[nodiscard]] double cost() const { return std::accumulate(first_.begin(), first_.end(), 0.0); }
  [[nodiscard]] const std::vector<double>& object_costs() const { return first_; }
  [[nodiscard]] const std::vector<int>& rows() const { return rows_; }

  /// Makes each swap that helps as soon as it sees it, until none does.
  void improve() {
    for (int candidate = 0, idle = 0; idle < objects_; candidate = (candidate + 1) % objects_) {
      idle = try_swap(candidate) ? 0 : idle + 1;
    }
  }

 private:
  void assign() {
    std::ranges::fill(first_, INFINITY);
    std::ranges::fill(second_, INFINITY);
    for (std::size_t m = 0; m < rows_.size(); ++m) {
      const double* const row = &costs_[std::size_t(rows_[m]) * objects_];
      for (int j = 0; j < objects_; ++j) {
        const double cheapest = first_[j];
        second_[j] = std::min(second_[j], std::max(row[j], cheapest));
        owner_[j] = row[j] < cheapest ? m : owner_[j];
        first_[j] = std::min(row[j], cheapest);
      }
    }
  }

  bool try_swap(int candidate) {
    const double* const row = &costs_[std::size_t(candidate) * objects_];
    losses_.assign(rows_.size(), 0);
    double gain = 0;
    for (int j = 0; j < objects_; ++j) {
      gain += std::max(first_[j] - row[j], 0.0);
      losses_[owner_[j]] += std::max(std::min(row[j], second_[j]) - first_[j], 0.0);
    }
    const auto least = std::ranges::min_element(losses_);
    // The margin keeps rounding from swapping to and fro.
    if (gain <= *least * (1 + 1e-9)) return false;
    rows_[least - losses_.begin()] = candidate;
    assign();
    return true;
  }

  std::span<const double> costs_;
  int objects_;
  std::vector<int> rows_;
  std::vector<std::size_t> owner_;
  std::vector<double> first_;
  std::vector<double> second_;
  std::vector<double> losses_;  ///< from removing each medoid, once the candidate is added
};

class Relaxation {
 public:
  Relaxation(std::span<const double> costs, int objects, int count, std::vector<double> prices)
      : costs_(costs),
        objects_(objects),
        count_(count),
        prices_(std::move(prices)),
        offers_(objects),
        covered_(objects, -1),
        savings_(objects),
        order_(objects) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  [[nodiscard]] std::vector<int> opened() const {
    return {order_.begin(), order_.begin() + count_};
  }

  /// Opens medoids at the present prices, and returns a lower bound on the cost of any solution.
  double solve() {
    std::ranges::fill(savings_, 0);
    for (int j = 0; j < objects_; ++j) {
      for (const auto& [cost, medoid] : offers_to(j)) savings_[medoid] += prices_[j] - cost;
    }
    std::ranges::nth_element(order_, order_.begin() + count_ - 1, {},
                             [&](int i) { return std::pair(-savings_[i], i); });
    double bound = std::accumulate(prices_.begin(), prices_.end(), 0.0);
    for (const int i : opened()) bound -= savings_[i];
    return bound;
  }

  /// Moves the prices so as to raise the bound by about `rise`.
  void step(double rise) {
    std::vector<bool> is_open(objects_);
    for (const int i : opened()) is_open[i] = true;
    std::vector<double> lack(objects_, 1);
    for (int j = 0; j < objects_; ++j) {
      for (const auto& offer : offers_to(j)) lack[j] -= is_open[offer.second] ? 1 : 0;
    }
    const double length =
        rise / std::max(std::inner_product(lack.begin(), lack.end(), lack.begin(), 0.0), 1.0);
    for (int j = 0; j < objects_; ++j) prices_[j] = std::max(prices_[j] + length * lack[j], 0.0);
  }

 private:
  using Offer = std::pair<double, int>;

  /// Returns the medoids that cost an object less than its price.
  std::span<const Offer> offers_to(int j) {
    std::vector<Offer>& offers = offers_[j];
    if (prices_[j] > covered_[j]) {
      covered_[j] = 1.3 * prices_[j];
      offers.clear();
      for (int i = 0; i < objects_; ++i) {
        const double cost = costs_[std::size_t(i) * objects_ + j];
        if (cost < covered_[j]) offers.emplace_back(cost, i);
      }
      std::ranges::sort(offers);
    }
    return {offers.begin(), std::ranges::lower_bound(offers, Offer(prices_[j], -1))};
  }

  std::span<const double> costs_;
  int objects_;
  int count_;
  std::vector<double> prices_;
  /// For each object, these are in rising order, and complete below the cost in covered_.
  std::vector<std::vector<Offer>> offers_;
  std::vector<double> covered_;
  std::vector<double> savings_;
  std::vector<int> order_;
};

}  // namespace

Rows medoid_start(const std::vector<double>& costs, int objects, int count) {
  constexpr int steps = 400;
  constexpr int steps_between_swaps = 50;
  constexpr int patience = 15;
  std::vector<int> spaced;
  for (int m = 0; m < count; ++m) spaced.push_back(m * objects / count);
  MedoidSet best(costs, objects, spaced);
  best.improve();
  Relaxation relaxation(costs, objects, count, best.object_costs());
  double bound = -INFINITY;
  double boldness = 1;
  for (int step = 1, idle = 0; step <= steps && bound < best.cost() * (1 - 1e-5); ++step) {
    const double value = relaxation.solve();
    idle = value > bound ? 0 : idle + 1;
    if (idle % patience == patience - 1) boldness /= 2;
    bound = std::max(bound, value);
    if (step % steps_between_swaps == 0) {
      MedoidSet found(costs, objects, relaxation.opened());
      found.improve();
      if (found.cost() < best.cost()) best = std::move(found);
    }
    relaxation.step(boldness * (best.cost() - value));
  }
  Rows rows(best.rows().begin(), best.rows().end());
  std::ranges::sort(rows);
  return rows;
}

}  // namespace shoal::detail::climb
