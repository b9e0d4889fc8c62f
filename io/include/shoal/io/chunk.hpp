#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace shoal::io {

/// Consecutive rows of one input.
struct Chunk {
  /// Which input, from 0.
  std::size_t input = 0;
  /// Input rows that this chunk covers, skipped ones included.
  std::int64_t input_rows = 0;
  /// The kept rows, row-major. Every value is finite and within max_coordinate.
  std::vector<double> values;
  /// With a label column: each kept row's index into TableReader::classes(), or -1 for none.
  std::vector<int> labels;
  /// With a time column: each kept row's time. Dates are seconds since 1970.
  std::vector<double> times;
  /// The skipped rows, as rising 0-based positions among this chunk's input rows.
  std::vector<std::int64_t> skipped;
  /// A sum of hashes of the kept rows' values and times. Over an input, it does not depend on
  /// where chunks end.
  std::uint64_t digest = 0;
  /// Under a ReadSplit, the rank that has the rows. The others have an outline: no values, no
  /// labels and only the first TimeGuard::lookahead times.
  int owner = 0;

  [[nodiscard]] std::int64_t rows() const {
    return input_rows - static_cast<std::int64_t>(skipped.size());
  }

  /// The position of a kept row among the input rows.
  [[nodiscard]] std::int64_t position(std::int64_t kept) const;
  /// Keeps the first `count` input rows, and returns the others.
  Chunk split_off(std::int64_t count);
  /// Turns kept rows, given in rising order, into skipped ones.
  void skip(std::span<const std::int64_t> kept);
  void update_digest();
};

}  // namespace shoal::io
