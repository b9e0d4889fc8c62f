#pragma once

#include <shoal/detail/clever/search.hpp>

namespace shoal::detail::climb {

/// With at most this many objects, k-medoids starts from medoid_start().
inline constexpr int most_objects_of_medoid_start = 2048;

/// Returns `count` medoids that no single swap improves, and that are often the best of all.
/// `costs` is square, and its row r holds what each object costs if r is its medoid.
[[nodiscard]] Rows medoid_start(const std::vector<double>& costs, int objects, int count);

}  // namespace shoal::detail::climb
