#include <algorithm>
#include <limits>
#include <shoal/limits.hpp>
#include <shoal/object_table.hpp>
#include <utility>

namespace shoal {
namespace {

/// A block is just larger than any allocation that glibc may keep after it is freed, so a freed
/// block goes back to the system.
constexpr std::size_t block_size = (std::size_t{33} << 20U) / sizeof(double);

std::int64_t rows_in_block(std::size_t columns) {
  return static_cast<std::int64_t>(std::max<std::size_t>(block_size / columns, 1));
}

}  // namespace

void RowBlocks::append(std::span<const double> row) {
  if (blocks.empty() || blocks.back().size() + row.size() > block_size) {
    blocks.emplace_back().reserve(std::max(block_size, row.size()));
  }
  blocks.back().insert(blocks.back().end(), row.begin(), row.end());
  columns = static_cast<int>(row.size());
  ++rows;
}

std::span<const double> RowBlocks::row(std::int64_t number) const {
  const std::int64_t each = rows_in_block(columns);
  return std::span(blocks[number / each]).subspan(number % each * columns, columns);
}

std::span<double> RowBlocks::row(std::int64_t number) {
  const std::span<const double> found = std::as_const(*this).row(number);
  return {const_cast<double*>(found.data()), found.size()};
}

RowRules ObjectTable::rules(std::optional<MetricKind> metric,
                            const Diagnostics& diagnostics) const {
  RowRules rules;
  rules.sphere = find_sphere(coordinate_columns, metric, diagnostics);
  rules.direction = metric == MetricKind::cosine ? coordinates.columns : 0;
  rules.weighted = parts.weights;
  return rules;
}

void ObjectTable::append_distances(std::span<const double> row,
                                   std::span<const std::int64_t> skipped) {
  std::vector<double> kept;
  for (std::int64_t k = 0; k < std::ssize(row); ++k) {
    if (!std::ranges::binary_search(skipped, k)) kept.push_back(std::min(row[k], max_coordinate));
  }
  distances.append(kept);
}

void ObjectTable::complete_distances(const Diagnostics& diagnostics) {
  const std::int64_t size = distances.rows;
  if (size != distances.columns) return;
  const auto has_any = [](std::span<const double> part) {
    return std::ranges::count(part, 0) < std::ssize(part);
  };
  bool has_lower = false;
  bool has_upper = false;
  for (std::int64_t i = 0; i < size; ++i) {
    has_lower = has_lower || has_any(distances.row(i).first(i));
    has_upper = has_upper || has_any(distances.row(i).subspan(i + 1));
  }
  if (has_lower != has_upper) {
    diagnostics.note("the matrix of distances is a triangle; taking it as symmetric");
    for (std::int64_t i = 0; i < size; ++i) {
      for (std::int64_t j = 0; j < i; ++j)
        distances.row(i)[j] = distances.row(j)[i] += distances.row(i)[j];
    }
  }
  for (std::int64_t i = 0; i < size; ++i) {
    const std::span<double> row = distances.row(i);
    if (row[i] == 0) continue;
    const auto dwarfs_it = [&](double other) { return other >= 1e6 * std::abs(row[i]); };
    if (2 * std::ranges::count_if(row, dwarfs_it) >= size - 1) row[i] = 0;
  }
}

ObjectSample ObjectTable::sample() const {
  if (coordinates.columns == 0) return {};
  const std::int64_t most =
      std::min(ObjectSample::most_objects, ObjectSample::most_values / coordinates.columns);
  ObjectSample sample{spread_sample(rows.all_objects, most)};
  sample.coordinates =
      rows.collect<double>(sample.objects, coordinates.columns,
                           [&](std::int64_t own, auto&&...) { return coordinates.row(own); });
  return sample;
}

std::optional<int> ObjectTable::constant_value() const {
  std::vector<double> least(values.columns, std::numeric_limits<double>::max());
  std::vector<double> greatest(values.columns, std::numeric_limits<double>::lowest());
  for (int k = 0; k < values.columns; ++k) {
    for (std::int64_t row = 0; row < values.rows && least[k] >= greatest[k]; ++row) {
      least[k] = std::min(least[k], values.row(row)[k]);
      greatest[k] = std::max(greatest[k], values.row(row)[k]);
    }
  }
  rows.shards.min(least);
  rows.shards.max(greatest);
  for (int k = 0; k < values.columns; ++k) {
    if (least[k] == greatest[k]) return k;
  }
  return {};
}

}  // namespace shoal
