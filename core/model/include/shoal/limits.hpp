#pragma once

namespace shoal {

/// The largest magnitude of a coordinate. Weighted sums of its square stay far from overflow.
inline constexpr double max_coordinate = 1e100;

/// The most classes that a stream counts. Each takes one counter in every micro-cluster.
inline constexpr int max_classes = 1024;

/// Unless bad rows are to be skipped, an input is refused if more of its rows than this are.
inline constexpr int max_skipped_percent = 5;

/// The most rows in one online step. Their fixed-point sums still keep 40 bits.
inline constexpr int max_buffer = 1 << 21;

}  // namespace shoal
