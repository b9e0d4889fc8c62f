// This is the cost model that chooses between full and pruned searches. Its constants are rough
// estimates, which affect the speed of a search and never its answer.

#include <algorithm>
#include <cmath>
#include <shoal/detail/panel.hpp>
#include <shoal/detail/trials.hpp>
#include <shoal/detail/tuning.hpp>

namespace shoal::detail::inline SHOAL_ABI {
namespace {

/// Folding a distance takes about as long as this many of its terms.
constexpr int terms_of_a_fold = 8;
/// The waits between routine trials, as multiples of the cost of a trial, all scale with this.
constexpr int patience = 32;
/// After a trial in which pruning did not pay, the next waits for this many times its cost.
constexpr int wait_after_failure = 2 * patience;
/// Pivots that still prune well are redrawn after this many times the cost of a trial.
constexpr int pivot_lifetime = 4 * patience;

}  // namespace

bool Trials::is_large(double rows, int count) const {
  // With this few groups of centres, there is too little to skip.
  constexpr int few_groups = 2;
  return count > few_groups * Panel<float>::group &&
         rows * count * (dims_ + terms_of_a_fold) >= Tuning::pruning_terms;
}

double Trials::trial_cost(int count) const {
  // The overhead of a trial is that of this many of the smallest searches that are worth pruning.
  constexpr int overhead_searches = 4;
  // It compares the centres with about sqrt(count) pivots, this many times over.
  constexpr int pivot_passes = 8;
  // This stands for the rest, such as the distances among the sample that gives the pivots.
  constexpr double fixed_distances = 2e5;
  return overhead_searches * Tuning::pruning_terms / (dims_ + terms_of_a_fold) +
         pivot_passes * count * std::sqrt(count) + fixed_distances;
}

bool Trials::is_due(int rows, int count) {
  usual_rows_ = std::max<double>(rows, usual_rows_ / 2);
  wait_ -= 1.0 * rows * count;
  return wait_ <= 0 && is_large(rows, count);
}

bool Trials::pruning_pays(int rows, int count, int cells, double columns, std::int64_t swept) {
  columns_ = columns;
  expected_ = static_cast<double>(swept) + rows * columns;
  age_ = 0;
  // A pruned search pays this much more for a distance than a full one. A term costs twice as much
  // by differences as by products, and a short sweep has more overhead for each fold.
  constexpr double term_ratio = 2.0;
  constexpr int pruned_fold_terms = 2 * terms_of_a_fold;
  constexpr double full_fold_terms = terms_of_a_fold / 2.0;
  const double dearer = term_ratio * (dims_ + pruned_fold_terms) / (dims_ + full_fold_terms);
  const bool pays =
      dearer * (NarrowPanel<float>::padded(cells) + columns) < Panel<float>::padded(count);
  // A trial that fails has swept most centres several times, with too few rows to fill a GPU. That
  // costs about as much as a full search of this many rows for each lane of a worker.
  constexpr double wasted_rows = 2000.0;
  wait_ = pays ? 0 : wait_after_failure * (trial_cost(count) + wasted_rows * Traits::lanes * count);
  return pays;
}

bool Trials::keeps_pruning(int rows, int count, std::int64_t swept) {
  usual_rows_ = std::max<double>(rows, usual_rows_ / 2);
  const double excess = static_cast<double>(swept) - expected_;
  // The running count lags by a search or two, so the prediction may lead it by a few searches. Any
  // greater lead is dropped, so that earlier cheap searches cannot hide that pruning has got worse.
  constexpr int most_searches_ahead = 3;
  // A search may sweep this multiple of what the trial did before it adds to the excess.
  constexpr double tolerance = 1.25;
  expected_ =
      std::min(expected_, static_cast<double>(swept) + most_searches_ahead * rows * columns_) +
      tolerance * rows * columns_;
  age_ += rows * columns_;
  // Searches must shrink by this factor below the size at which pruning starts before it stops.
  constexpr int hysteresis = 2;
  // The pivots are given up once the excess would have paid for this many trials.
  constexpr int excess_trials = 2;
  return is_large(hysteresis * usual_rows_, count) && excess < excess_trials * trial_cost(count) &&
         age_ < pivot_lifetime * trial_cost(count);
}

bool Trials::is_placing_due(int rows, int count, int cells, int loose) {
  loose_work_ += 1.0 * rows * NarrowPanel<float>::padded(loose);
  // Placing costs about this many distances for each pair of a centre and a pivot, and an overhead.
  constexpr double placing_passes = 4.0;
  return loose_work_ >
         placing_passes * count * cells + Tuning::pruning_terms / (dims_ + terms_of_a_fold);
}

}  // namespace shoal::detail::inline SHOAL_ABI
