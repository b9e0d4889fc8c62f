#pragma once

#include <shoal/cloud.hpp>
#include <shoal/views.hpp>

namespace shoal::detail {

/// Rows that all move together, as those of sensors that warm up do, smear their clusters over a
/// period. This fits a polynomial in time to that drift and, if the rows lie closer together
/// without it, moves them to where they would have been at the first time. Returns the drift up to
/// the last time, which is zero if they were left alone.
std::vector<double> remove_common_drift(const ExecutionSpace& exec, Cloud& rows,
                                        const std::vector<double>& times);

/// Returns the step from the mean of `before` to that of `now` if the two samples lie closer
/// together after it, and otherwise zero.
[[nodiscard]] std::vector<double> common_step(const ExecutionSpace& exec, Cloud before,
                                              const Cloud& now);

}  // namespace shoal::detail
