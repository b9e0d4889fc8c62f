#pragma once

#include <shoal/object_table.hpp>
#include <shoal/views.hpp>

namespace shoal::detail {

/// Values are *wild* here if they are too few to make a region, and lie further from the other
/// values of their column than those do from each other. They would decide every reward, so the
/// search takes each as the nearest of the others.
class WildValues {
 public:
  WildValues() = default;
  /// All shards call it. The gap must be `widths` times the range of the others.
  WildValues(const ObjectTable& table, int min_size, double widths, const Diagnostics& diagnostics);

  /// Returns the values, or a copy of them without the wild ones.
  [[nodiscard]] Matrix<const double> tamed(const ExecutionSpace& exec,
                                           const Matrix<const double>& values) const;

 private:
  /// For each column, the least and the greatest value that is not wild. It is empty if none is.
  std::vector<double> limits_;
};

}  // namespace shoal::detail
