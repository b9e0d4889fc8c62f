#pragma once

#include <shoal/scaling.hpp>
#include <shoal/stream_state.hpp>

namespace shoal::detail {

/// Tells whether the proportions of the coordinates differ enough between two scalings to be worth
/// a change.
[[nodiscard]] bool differs_much(const Scaling& now, const Scaling& fitted);

/// Converts a stream from one scaling to another. Means and sums of squared deviations convert
/// exactly, so the snapshots go on summing up their rows.
void rescale(StreamState& state, const Scaling& from, const Scaling& to);

}  // namespace shoal::detail
