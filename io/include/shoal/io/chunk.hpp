#pragma once

#include <cstdint>
#include <optional>
#include <shoal/fingerprint.hpp>
#include <span>
#include <string>
#include <vector>

namespace shoal::io {

/// Holds consecutive rows of one input. Each input row is either kept or, if it is unusable,
/// skipped.
struct Chunk {
  /// The rows come from this input, counted from 0.
  std::size_t input = 0;
  /// The chunk covers this many input rows, skipped ones included.
  std::int64_t input_rows = 0;
  /// Holds the kept rows, row-major. Every value is finite and within max_coordinate.
  std::vector<double> values;
  /// If there is a label column, this holds each kept row's index into TableReader::classes(), or
  /// -1 for none.
  std::vector<int> labels;
  /// If there is a time column, this holds each kept row's time. Dates are seconds since 1970.
  std::vector<double> times;
  /// Lists the positions of the skipped rows among this chunk's input rows, ascending from 0.
  std::vector<std::int64_t> skipped;
  /// The fingerprint of the kept rows, if it has been worked out.
  std::optional<Fingerprint> known_fingerprint;
  /// Under a ReadSplit, only this rank has the rows. The others have an outline of the chunk, with
  /// no values, no labels and only the first TimeGuard::lookahead times.
  int owner = 0;
  /// Tells whether the last row ends its input without a line break, so that it may yet grow.
  bool ends_in_line = false;
  /// Holds the cells of ReadOptions::keep for each input row, skipped ones included.
  std::vector<std::string> kept;

  [[nodiscard]] std::int64_t rows() const {
    return input_rows - static_cast<std::int64_t>(skipped.size());
  }

  /// Returns the position of a kept row among the input rows.
  [[nodiscard]] std::int64_t position(std::int64_t row) const;
  /// Keeps the first `count` input rows, and returns the others.
  Chunk split_off(std::int64_t count);
  /// Turns kept rows, given in rising order, into skipped ones.
  void skip(std::span<const std::int64_t> rows_to_skip);
  [[nodiscard]] Fingerprint fingerprint() const;
  /// Works the fingerprint out now, as the threads that parse do.
  void update_digest() { known_fingerprint = fingerprint(); }
};

}  // namespace shoal::io
