#pragma once

#include <shoal/io/object_sample.hpp>
#include <span>

#include "support/input.hpp"

namespace shoal::cli {

/// Whole rows of numbers, in blocks so large that each goes back to the system when it is freed.
/// Moving them into one array therefore never needs room for two copies.
struct RowBlocks {
  int columns = 0;
  std::int64_t rows = 0;
  std::vector<std::vector<double>> blocks;

  void append(std::span<const double> row);
  [[nodiscard]] io::ObjectSample sample() const;
};

/// All that CLEVER reads.
struct ObjectTable {
  RowBlocks coordinates;
  RowBlocks values;
  RowBlocks distances;
  std::vector<int> labels;
  std::vector<std::int64_t> skipped;  ///< positions among the input's rows, rising from 0

  /// From 1.
  [[nodiscard]] std::int64_t input_row(std::int64_t object) const;
};

[[nodiscard]] ObjectTable read_objects(Input& input);

/// Adds the matrix of distances between the input's rows, less those of the rows it skipped.
/// `input_rows` is their number, if there is an input.
void read_distances(const std::string& path, const io::ReadOptions& text_options,
                    std::optional<std::int64_t> input_rows, ObjectTable& table);

}  // namespace shoal::cli
