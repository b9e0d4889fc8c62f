#include <algorithm>
#include <cmath>
#include <shoal/detail/panel.hpp>
#include <shoal/detail/trials.hpp>
#include <shoal/detail/tuning.hpp>

namespace shoal::detail::inline SHOAL_ABI {
namespace {

/// Folding a distance takes about as long as this many of its terms.
constexpr int terms_of_a_fold = 8;
/// Work between trials that show no need, as a multiple of a trial's.
constexpr int patience = 32;

}  // namespace

bool Trials::is_large(double rows, int count) const {
  return count > 2 * Panel<float>::group &&
         rows * count * (dims_ + terms_of_a_fold) >= Tuning::pruning_terms;
}

double Trials::trial_cost(int count) const {
  return 4 * Tuning::pruning_terms / (dims_ + terms_of_a_fold) + 8 * count * std::sqrt(count) + 2e5;
}

bool Trials::is_due(int rows, int count) {
  usual_rows_ = std::max<double>(rows, usual_rows_ / 2);
  wait_ -= 1.0 * rows * count;
  return wait_ <= 0 && is_large(rows, count);
}

bool Trials::judge(int rows, int count, int cells, double columns, std::int64_t swept) {
  columns_ = columns;
  expected_ = static_cast<double>(swept) + rows * columns;
  age_ = 0;
  // A term costs twice as much by differences as by products, and a short sweep has more overhead.
  const double dearer = 2.0 * (dims_ + 2 * terms_of_a_fold) / (dims_ + terms_of_a_fold / 2.0);
  const bool pays =
      dearer * (NarrowPanel<float>::padded(cells) + columns) < Panel<float>::padded(count);
  // A trial that fails has swept most centres several times, with too few rows to fill a GPU.
  wait_ = pays ? 0 : 2 * patience * (trial_cost(count) + 2000.0 * Traits::lanes * count);
  return pays;
}

bool Trials::goes_on(int rows, int count, std::int64_t swept) {
  usual_rows_ = std::max<double>(rows, usual_rows_ / 2);
  const double excess = static_cast<double>(swept) - expected_;
  // The count lags by a search or two. Beyond that, a cheap past does not excuse a costly present.
  expected_ = std::min(expected_, static_cast<double>(swept) + 3 * rows * columns_) +
              1.25 * rows * columns_;
  age_ += rows * columns_;
  return is_large(2 * usual_rows_, count) && excess < 2 * trial_cost(count) &&
         age_ < 4 * patience * trial_cost(count);
}

bool Trials::is_placing_due(int rows, int count, int cells, int loose) {
  loose_work_ += 1.0 * rows * NarrowPanel<float>::padded(loose);
  return loose_work_ > 4.0 * count * cells + Tuning::pruning_terms / (dims_ + terms_of_a_fold);
}

}  // namespace shoal::detail::inline SHOAL_ABI
