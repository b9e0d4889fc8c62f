#pragma once

#include <bit>
#include <shoal/clever_model.hpp>
#include <shoal/io/object_sample.hpp>
#include <shoal/io/saved_regions.hpp>
#include <span>

namespace shoal::cli {

/// Whole rows of numbers, in blocks so large that each goes back to the system when it is freed.
/// Moving them into one array therefore never needs room for two copies.
struct RowBlocks {
  int columns = 0;
  std::int64_t rows = 0;
  std::vector<std::vector<double>> blocks;

  void append(std::span<const double> row);
  [[nodiscard]] std::span<const double> row(std::int64_t number) const;
};

/// Consecutive input rows that one rank holds. Objects are the rows that were not skipped.
struct Piece {
  std::int64_t first_row = 0;     ///< among the input's, from 0
  std::int64_t first_object = 0;  ///< among those of all ranks
  std::int64_t objects = 0;
  std::vector<std::int64_t> skipped;  ///< positions in the piece, rising from 0
};

/// All that CLEVER reads: this rank's shard of it.
struct ObjectTable {
  HostCommunicator shards;
  RowBlocks coordinates;
  RowBlocks values;
  RowBlocks distances;
  std::vector<int> labels;
  std::vector<Piece> pieces;  ///< in rising order
  std::int64_t all_rows = 0;
  std::int64_t all_objects = 0;

  [[nodiscard]] std::vector<Stretch> stretches() const;

  // All shards make the calls below together. Objects are numbered over all of them, and rise.

  /// `width` numbers for each of the objects, on every rank. Those of one of this rank's own are
  /// fetch(its index here, its piece, its place among the piece's objects).
  template <class T, class Fetch>
  [[nodiscard]] std::vector<T> collect(std::span<const std::int64_t> objects, std::size_t width,
                                       const Fetch& fetch) const;
  /// From 1.
  [[nodiscard]] std::vector<std::int64_t> input_rows(std::span<const std::int64_t> objects) const;
  /// Without its regions.
  [[nodiscard]] io::ObjectSample sample() const;
  /// The first column of values that is the same in all rows.
  [[nodiscard]] std::optional<int> constant_value() const;
};

template <class T, class Fetch>
std::vector<T> ObjectTable::collect(std::span<const std::int64_t> objects, std::size_t width,
                                    const Fetch& fetch) const {
  std::vector<std::int64_t> words(objects.size() * width);
  std::size_t next = 0;
  std::int64_t before = 0;
  for (const Piece& piece : pieces) {
    for (; next < objects.size() && objects[next] < piece.first_object + piece.objects; ++next) {
      const std::int64_t place = objects[next] - piece.first_object;
      if (place < 0) continue;
      std::size_t at = next * width;
      for (const T number : fetch(before + place, piece, place)) {
        words[at++] = std::bit_cast<std::int64_t>(number);
      }
    }
    before += piece.objects;
  }
  shards.sum(words);
  std::vector<T> numbers;
  numbers.reserve(words.size());
  for (const std::int64_t word : words) numbers.push_back(std::bit_cast<T>(word));
  return numbers;
}

}  // namespace shoal::cli
