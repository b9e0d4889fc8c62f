#pragma once

// This header holds the limits on input that the readers and the algorithms share.

namespace shoal {

/// No coordinate may have a greater magnitude, so that weighted sums of squares cannot overflow.
inline constexpr double max_coordinate = 1e100;

/// No row may have a greater weight, for the same reason. One under least_weight counts as 0.
inline constexpr double max_weight = 1e30;
inline constexpr double least_weight = 1e-100;

/// A stream counts at most this many classes, as each takes a counter in every micro-cluster.
inline constexpr int max_classes = 1024;

/// An input is refused if a greater percentage of its rows is unusable, unless the user has asked
/// to skip bad rows.
inline constexpr int max_skipped_percent = 5;

/// One online step takes at most this many rows, so that their fixed-point sums keep 40 bits.
inline constexpr int max_buffer = 1 << 21;

}  // namespace shoal
