#include "support/object_table.hpp"

#include <algorithm>
#include <shoal/errors.hpp>

#include "io/text.hpp"

namespace shoal::cli {
namespace {

/// Just over the largest allocation that glibc may keep for itself.
constexpr std::size_t block_size = (std::size_t{33} << 20U) / sizeof(double);

std::vector<double> without(std::span<const double> row, std::span<const std::int64_t> positions) {
  std::vector<double> kept;
  for (std::int64_t k = 0; k < std::ssize(row); ++k) {
    if (!std::ranges::binary_search(positions, k)) kept.push_back(row[k]);
  }
  return kept;
}

}  // namespace

void RowBlocks::append(std::span<const double> row) {
  if (blocks.empty() || blocks.back().size() + row.size() > blocks.back().capacity()) {
    blocks.emplace_back().reserve(std::max(block_size, row.size()));
  }
  blocks.back().insert(blocks.back().end(), row.begin(), row.end());
  columns = static_cast<int>(row.size());
  ++rows;
}

io::ObjectSample RowBlocks::sample() const {
  const std::int64_t most = std::min(io::ObjectSample::most_objects,
                                     io::ObjectSample::most_values / std::max(columns, 1));
  io::ObjectSample sample{io::spread_sample(rows, most)};
  auto block = blocks.begin();
  std::int64_t before = 0;  // values in earlier blocks
  for (const std::int64_t row : sample.objects) {
    while (row * columns >= before + std::ssize(*block)) before += std::ssize(*block++);
    const auto first = block->begin() + (row * columns - before);
    sample.coordinates.insert(sample.coordinates.end(), first, first + columns);
  }
  return sample;
}

std::int64_t ObjectTable::input_row(std::int64_t object) const {
  std::int64_t position = object;
  for (auto next = skipped.begin(); next != skipped.end() && *next <= position; ++next) ++position;
  return position + 1;
}

ObjectTable read_objects(Input& input) {
  const io::TableReader& reader = input.reader();
  const std::size_t width = input.columns();
  ObjectTable table;
  std::vector<double> values;
  while (const io::Chunk* chunk = input.next()) {
    for (const std::int64_t position : chunk->skipped) {
      table.skipped.push_back(input.rows() - chunk->input_rows + position);
    }
    table.labels.insert(table.labels.end(), chunk->labels.begin(), chunk->labels.end());
    for (std::size_t first = 0; first < chunk->values.size(); first += width) {
      const auto row = std::span(chunk->values).subspan(first, width);
      if (reader.coordinates() > 0) table.coordinates.append(row.first(reader.coordinates()));
      values.clear();
      for (const int position : reader.value_positions()) values.push_back(row[position]);
      if (!values.empty()) table.values.append(values);
    }
  }
  return table;
}

void read_distances(const std::string& path, const io::ReadOptions& text_options,
                    std::optional<std::int64_t> input_rows, ObjectTable& table) {
  // Bad rows are "skipped", so that the reader names the cell of the first, whatever it holds.
  io::TableReader reader({path}, {.unlisted = io::Unlisted::all,
                                  .skip_bad_rows = true,
                                  .threads = text_options.threads,
                                  .delimiter = text_options.delimiter,
                                  .decimal = text_options.decimal});
  const std::size_t width = reader.columns().size();
  std::int64_t rows = 0;
  for (io::Chunk chunk; reader.next(chunk);) {
    for (const std::string& note : reader.take_notes()) {
      if (note.starts_with("skipped ")) throw DataError("a distance is missing: " + note.substr(8));
    }
    for (std::size_t first = 0; first < chunk.values.size(); first += width) {
      if (std::ranges::binary_search(table.skipped, rows++)) continue;
      table.distances.append(without(std::span(chunk.values).subspan(first, width), table.skipped));
    }
  }
  if (input_rows.value_or(rows) != rows) {
    throw DataError(io::input_name(path) + " has " + count_of(rows, "row") +
                    " of distances, and the input has " + count_of(*input_rows, "row"));
  }
}

}  // namespace shoal::cli
