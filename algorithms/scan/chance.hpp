#pragma once

#include <functional>
#include <optional>
#include <shoal/diagnostics.hpp>
#include <vector>

namespace shoal::detail {

/// Collects the statistics of shuffled data, and gives p-values by them. The ranks share out the
/// shuffles, so all make each call together.
class Chance {
 public:
  /// shuffles(first, count) gives the statistics of up to `group` replicates. With `fixed`, there
  /// are just that many in all.
  using Shuffles = std::function<std::vector<double>(int, int)>;
  Chance(Shuffles shuffles, int group, std::optional<int> fixed, Context context,
         std::function<bool()> must_stop);

  /// Shuffles until it is plain whether data with this statistic stands out, as Besag and Clifford
  /// do.
  void settle(double statistic);
  [[nodiscard]] double p_value(double statistic) const;
  /// Returns the p-value that stands out, or the least that few shuffles can give.
  [[nodiscard]] double level() const;
  [[nodiscard]] int shuffles() const { return static_cast<int>(statistics_.size()); }

 private:
  /// It ends early if `must_stop` says so.
  void extend(int count);

  Shuffles shuffles_;
  int group_;
  std::optional<int> fixed_;
  Context context_;
  std::function<bool()> must_stop_;
  bool has_stopped_ = false;
  std::vector<double> statistics_;
};

}  // namespace shoal::detail
