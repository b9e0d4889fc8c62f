#pragma once

#include <cstdint>
#include <shoal/detail/traits.hpp>

namespace shoal::detail::inline SHOAL_ABI {

/// Decides when searches are pruned. A *trial* draws new pivots and searches a few rows, to see
/// whether pruning pays. Work is counted in distances. A new trial is allowed only after searches
/// have spent a multiple of its cost, so trials are a small share of the work on any data.
class Trials {
 public:
  explicit Trials(int dims) : dims_(dims) {}

  /// Tells whether to run a trial before a full search of `rows` rows among `count` centres.
  bool is_due(int rows, int count);

  /// Takes the result of a trial with that many cells, in which a row swept `columns` columns on
  /// average, and tells whether to prune. `swept` is the running count of distances swept in cells.
  bool pruning_pays(int rows, int count, int cells, double columns, std::int64_t swept);

  /// Tells whether the next search should still be pruned with the current pivots.
  bool keeps_pruning(int rows, int count, std::int64_t swept);

  /// Tells, before a pruned search, whether sweeping the loose centres has by now cost as much as
  /// placing all centres in cells afresh would.
  bool is_placing_due(int rows, int count, int cells, int loose);
  void placed() { loose_work_ = 0; }

 private:
  [[nodiscard]] bool is_large(double rows, int count) const;
  [[nodiscard]] double trial_cost(int count) const;

  int dims_;
  double usual_rows_ = 0;  ///< a search's rows; decays, so that one short search changes nothing
  double wait_ = 0;        ///< the work of full searches that must come before a trial
  double columns_ = 0;     ///< the columns that a row swept in the last trial
  double expected_ = 0;    ///< the running count that the last trial predicts
  double age_ = 0;         ///< the predicted work since the last trial
  double loose_work_ = 0;  ///< the work on loose centres since the last placing
};

}  // namespace shoal::detail::inline SHOAL_ABI
