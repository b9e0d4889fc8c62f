#pragma once

#include <shoal/raw_rows.hpp>

namespace shoal::detail {

/// This rank's part of some consecutive rows, in the input's units. If the stream is weighted, each
/// row's weight follows its coordinates.
struct TaggedRows {
  RawRows rows;
  std::span<const int> labels;  ///< one for each row, or none; so are the times
  std::span<const double> times;

  [[nodiscard]] std::int64_t size() const { return rows.size(); }

  /// Removes and returns the first rows.
  TaggedRows take_first(std::int64_t count) {
    const auto split = [&](auto& tags) {
      return tags.empty() ? tags : std::exchange(tags, tags.subspan(count)).first(count);
    };
    const RawRows all = std::exchange(rows, rows.slice(count, size() - count));
    return {all.slice(0, count), split(labels), split(times)};
  }
};

}  // namespace shoal::detail
