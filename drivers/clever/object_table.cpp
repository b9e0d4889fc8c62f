#include "clever/object_table.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace shoal::cli {
namespace {

/// Just over the largest allocation that glibc may keep for itself.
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

std::vector<Stretch> ObjectTable::stretches() const {
  std::vector<Stretch> list;
  for (const Piece& piece : pieces) {
    if (list.empty() || list.back().first + list.back().count < piece.first_object) {
      list.push_back({piece.first_object, 0});
    }
    list.back().count += piece.objects;
  }
  return list;
}

std::vector<std::int64_t> ObjectTable::input_rows(std::span<const std::int64_t> objects) const {
  return collect<std::int64_t>(objects, 1,
                               [](auto /*own*/, const Piece& piece, std::int64_t place) {
                                 for (const std::int64_t position : piece.skipped)
                                   place += int{position <= place};
                                 return std::array{piece.first_row + place + 1};
                               });
}

io::ObjectSample ObjectTable::sample() const {
  if (coordinates.columns == 0) return {};
  const std::int64_t most =
      std::min(io::ObjectSample::most_objects, io::ObjectSample::most_values / coordinates.columns);
  io::ObjectSample sample{io::spread_sample(all_objects, most)};
  sample.coordinates =
      collect<double>(sample.objects, coordinates.columns,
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
  shards.min(least);
  shards.max(greatest);
  for (int k = 0; k < values.columns; ++k) {
    if (least[k] == greatest[k]) return k;
  }
  return {};
}

}  // namespace shoal::cli
