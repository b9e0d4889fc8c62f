#pragma once

#include <cstdint>
#include <shoal/detail/traits.hpp>

namespace shoal::detail::inline SHOAL_ABI {

/// Decides when a search is pruned, and when it draws new pivots and tries again. Work is counted
/// in distances. A trial comes once that much more has been spent than it could have saved, so
/// trials are a small share of the work on any data.
class Trials {
 public:
  explicit Trials(int dims) : dims_(dims) {}

  /// Before a search of `rows` among `count` centres that is not pruned: whether to try.
  bool is_due(int rows, int count);

  /// After a trial in which a row took that many cells and columns: whether to prune. `swept` is
  /// the running count of columns times rows.
  bool judge(int rows, int count, int cells, double columns, std::int64_t swept);

  /// Before a pruned search: whether its pivots still serve.
  bool goes_on(int rows, int count, std::int64_t swept);

  /// Before a pruned search: whether the centres that are in no cell have by now cost as much as it
  /// does to place them all afresh.
  bool is_placing_due(int rows, int count, int cells, int loose);
  void placed() { loose_work_ = 0; }

 private:
  [[nodiscard]] bool is_large(double rows, int count) const;
  [[nodiscard]] double trial_cost(int count) const;

  int dims_;
  double usual_rows_ = 0;  ///< falls slowly, so that one short search changes nothing
  double wait_ = 0;        ///< full searches to come before a trial
  double columns_ = 0;     ///< for each row in the last trial
  double expected_ = 0;    ///< what the running count would be if that still held
  double age_ = 0;         ///< work since the last trial
  double loose_work_ = 0;
};

}  // namespace shoal::detail::inline SHOAL_ABI
