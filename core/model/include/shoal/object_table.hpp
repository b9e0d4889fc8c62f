#pragma once

#include <shoal/labels.hpp>
#include <shoal/object_sample.hpp>
#include <shoal/region_options.hpp>
#include <shoal/row_map.hpp>
#include <shoal/row_rules.hpp>

namespace shoal {

/// Rows of numbers, in blocks so large that each goes back to the system when it is freed. Moving
/// them into one array therefore never needs room for two copies.
struct RowBlocks {
  int columns = 0;
  std::int64_t rows = 0;
  std::vector<std::vector<double>> blocks;

  void append(std::span<const double> row);
  [[nodiscard]] std::span<const double> row(std::int64_t number) const;
  [[nodiscard]] std::span<double> row(std::int64_t number);
};

/// This rank's share of the objects of a search, on the host and with no unusable row among them.
struct ObjectTable {
  std::vector<Column> coordinate_columns;
  std::vector<Column> value_columns;
  std::vector<std::string> classes;
  ObjectParts parts;

  RowMap rows;
  RowBlocks coordinates;
  RowBlocks values;
  RowBlocks distances;
  std::vector<int> labels;
  std::vector<double> weights;
  KeptColumns kept;

  /// Returns the rules for a row of its coordinates, values and weight, once its columns are set.
  [[nodiscard]] RowRules rules(std::optional<MetricKind> metric,
                               const Diagnostics& diagnostics) const;

  /// Adds a row of a matrix of distances between input rows, without the columns of skipped ones.
  /// Infinity, for an object that cannot be reached, becomes the greatest distance that is allowed.
  void append_distances(std::span<const double> row, std::span<const std::int64_t> skipped);

  /// Mirrors a matrix of distances that is only a triangle, and clears rounding from its diagonal.
  void complete_distances(const Diagnostics& diagnostics);

  // All shards make the calls below together.

  /// Returns the objects for a report to draw, as yet without their regions.
  [[nodiscard]] ObjectSample sample() const;

  /// Returns where all objects of two coordinates lie. Wild ones, by the sample, are left out.
  [[nodiscard]] Footprint footprint(const ObjectSample& sample, std::optional<Sphere> sphere) const;

  /// Returns the first column of values that is the same in all rows.
  [[nodiscard]] std::optional<int> constant_value() const;
};

}  // namespace shoal
