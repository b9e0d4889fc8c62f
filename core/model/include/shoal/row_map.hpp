#pragma once

#include <bit>
#include <shoal/clever_model.hpp>
#include <span>

namespace shoal {

/// Consecutive input rows that one rank holds. The *objects* are those that were not skipped.
struct RowRange {
  std::int64_t first_row = 0;     ///< among the input's, from 0
  std::int64_t first_object = 0;  ///< among those of all ranks
  std::int64_t objects = 0;
  std::vector<std::int64_t> skipped;  ///< positions in the range, rising from 0
};

/// Relates this rank's objects to the rows of the input, and to the objects of the other ranks.
struct RowMap {
  HostCommunicator shards;       ///< the ranks among which the objects are divided
  std::vector<RowRange> ranges;  ///< in rising order
  std::int64_t all_rows = 0;
  std::int64_t all_objects = 0;

  /// Counts the next rows of the input, and returns their range for the rank that is to hold them.
  RowRange count_rows(std::int64_t rows, const std::vector<std::int64_t>& skipped);

  /// Returns this rank's objects as CleverRanks takes them.
  [[nodiscard]] std::vector<Stretch> stretches() const;

  // All shards make the calls below together. They name objects by their numbers over all shards,
  // in rising order.

  /// Returns `width` numbers for each of the objects, on every rank. The rank that holds an object
  /// gets them from fetch(its index on that rank, its range, its place among the range's objects).
  template <class T, class Fetch>
  [[nodiscard]] std::vector<T> collect(std::span<const std::int64_t> objects, std::size_t width,
                                       const Fetch& fetch) const;

  /// Returns the input row of each object, from 1.
  [[nodiscard]] std::vector<std::int64_t> input_rows(std::span<const std::int64_t> objects) const;
};

template <class T, class Fetch>
std::vector<T> RowMap::collect(std::span<const std::int64_t> objects, std::size_t width,
                               const Fetch& fetch) const {
  // Every other rank has zeros for an object, so a sum of the bits gives the holder's numbers.
  std::vector<std::int64_t> words(objects.size() * width);
  std::size_t next = 0;
  std::int64_t before = 0;
  for (const RowRange& range : ranges) {
    for (; next < objects.size() && objects[next] < range.first_object + range.objects; ++next) {
      const std::int64_t place = objects[next] - range.first_object;
      if (place < 0) continue;
      std::size_t at = next * width;
      for (const T number : fetch(before + place, range, place)) {
        words[at++] = std::bit_cast<std::int64_t>(number);
      }
    }
    before += range.objects;
  }
  shards.sum(words);
  std::vector<T> numbers;
  numbers.reserve(words.size());
  for (const std::int64_t word : words) numbers.push_back(std::bit_cast<T>(word));
  return numbers;
}

/// Returns an entry for each row of a run: the next of `kept`, or -1 where the row is among the
/// rising positions in `skipped`.
[[nodiscard]] std::vector<int> with_gaps(std::span<const int> kept,
                                         std::span<const std::int64_t> skipped);

}  // namespace shoal
