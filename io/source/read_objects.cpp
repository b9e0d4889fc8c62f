#include "read_objects.hpp"

#include <algorithm>
#include <shoal/detail/message.hpp>
#include <shoal/each_rank.hpp>
#include <shoal/io/messages.hpp>
#include <shoal/row_rules.hpp>

#include "input_set.hpp"

namespace shoal::io {
namespace {

/// A rank reads about this many rows at its turn.
constexpr int turn_rows = 4096;

/// Says where the coordinates and the values are in a row of a chunk.
struct RowLayout {
  std::size_t width = 0;
  int coordinates = 0;
  std::vector<int> value_positions;
};

void keep(RowRange range, const Chunk& chunk, const RowLayout& layout, ObjectTable& table) {
  table.rows.ranges.push_back(std::move(range));
  table.labels.insert(table.labels.end(), chunk.labels.begin(), chunk.labels.end());
  std::vector<double> values;
  for (std::size_t first = 0; first < chunk.values.size(); first += layout.width) {
    const auto row = std::span(chunk.values).subspan(first, layout.width);
    if (layout.coordinates > 0) table.coordinates.append(row.first(layout.coordinates));
    values.clear();
    for (const int position : layout.value_positions) values.push_back(row[position]);
    if (!values.empty()) table.values.append(values);
    if (table.parts.weights) table.weights.push_back(row.back());
  }
}

void keep_own_chunks(CheckedReader& input, const RowLayout& layout, ObjectTable& table) {
  while (const Chunk* chunk = input.next()) {
    RowRange range = table.rows.count_rows(chunk->input_rows, chunk->skipped);
    std::ranges::copy(chunk->kept, std::back_inserter(table.kept.cells));
    if (input.owns(*chunk)) keep(std::move(range), *chunk, layout, table);
  }
}

/// Rank 0 reads a chunk for each rank in turn.
void scatter_chunks(InputSet& input, const RowLayout& layout, ObjectTable& table) {
  const HostCommunicator& ranks = table.rows.shards;
  for (bool more = true; more; more = ranks.value_of(0, more)) {
    std::vector<Chunk> chunks(ranks.size());
    std::vector<detail::Message> ranges(ranks.size());
    on_first_rank(ranks, [&] {
      for (int rank = 0; more && rank < ranks.size(); ++rank) {
        const Chunk* const chunk = input.own().front().next();
        more = chunk != nullptr;
        if (!more) break;
        chunks[rank] = *chunk;
        std::ranges::copy(chunk->kept, std::back_inserter(table.kept.cells));
        const RowRange range = table.rows.count_rows(chunk->input_rows, chunk->skipped);
        ranges[rank].write(range.first_row, range.first_object, range.objects, range.skipped);
      }
    });
    std::vector<std::span<const double>> values;
    std::vector<std::span<const int>> labels;
    std::vector<std::span<const char>> outlines;
    for (int rank = 0; rank < ranks.size(); ++rank) {
      values.emplace_back(chunks[rank].values);
      labels.emplace_back(chunks[rank].labels);
      outlines.emplace_back(ranges[rank].bytes());
    }
    const Chunk own{.values = ranks.exchange(values), .labels = ranks.exchange(labels)};
    detail::Message outline(ranks.exchange(outlines));
    if (outline.bytes().empty()) continue;
    RowRange range;
    outline.read(range.first_row, range.first_object, range.objects, range.skipped);
    keep(std::move(range), own, layout, table);
  }
  detail::adopt(ranks, 0, table.rows.all_rows, table.rows.all_objects);
}

void read_input(const ObjectRequest& request, ObjectTable& table) {
  const Context& context = request.context;
  const HostCommunicator& ranks = context.ranks;
  const InputSet::Plan plan{
      .read_on_one_rank = table.rows.shards.alone() || !request.options.read.keep.empty(),
      .buffer = turn_rows * ranks.size()};
  InputSet inputs(request.options.inputs, request.options.read, plan, context);
  const std::vector<Column>& columns = inputs.columns();
  RowLayout layout;
  for (const CheckedReader& own : inputs.own()) {
    layout = {columns.size(), own.reader().coordinates(), own.reader().value_positions()};
  }
  detail::adopt(ranks, 0, layout.width, layout.coordinates, layout.value_positions);
  table.coordinates.columns = layout.coordinates;
  table.values.columns = static_cast<int>(layout.value_positions.size());
  table.coordinate_columns.assign(columns.begin(), columns.begin() + layout.coordinates);
  for (const int position : layout.value_positions)
    table.value_columns.push_back(columns[position]);
  const RowRules rules = table.rules(request.metric, context.diagnostics);
  for (CheckedReader& own : inputs.own()) own.expect(rules);

  context.diagnostics.begin(Activity::reading);
  if (inputs.mode() == InputSet::Mode::split) {
    keep_own_chunks(inputs.own().front(), layout, table);
  } else if (table.rows.shards.alone()) {
    on_first_rank(ranks, [&] { keep_own_chunks(inputs.own().front(), layout, table); });
  } else {
    scatter_chunks(inputs, layout, table);
  }
  on_first_rank(ranks, [&] {
    const CheckedReader& own = inputs.own().front();
    table.classes = own.reader().classes();
    table.kept.names = column_titles(own.reader().kept_columns());
    if (own.reader().classes_overflowed()) {
      throw DataError("--label has over " + counted(std::ssize(table.classes), "distinct value"));
    }
    warn_of_skipped(own.skipped_rows(), own.rows(), context.diagnostics);
  });
  detail::adopt(ranks, 0, table.classes);
}

/// Adds the matrix of distances between the input's rows, less those of the rows that it skipped.
void read_distances(const RegionRunOptions& options, ObjectTable& table) {
  std::vector<std::int64_t> skipped;
  for (const RowRange& range : table.rows.ranges) {
    for (const std::int64_t position : range.skipped) skipped.push_back(range.first_row + position);
  }
  // The reader is told to skip bad rows, so that it names the cell of the first, whatever it holds.
  TableReader reader({options.distances}, {.unlisted = Unlisted::all,
                                           .skip_bad_rows = true,
                                           .threads = options.read.threads,
                                           .delimiter = options.read.delimiter,
                                           .decimal = options.read.decimal,
                                           .limits_values = true});
  const std::size_t width = reader.columns().size();
  std::int64_t rows = 0;
  for (Chunk chunk; reader.next(chunk);) {
    if (reader.skipped_rows() > 0)
      throw DataError("a distance is missing: " + reader.first_skip_reason());
    for (std::size_t first = 0; first < chunk.values.size(); first += width) {
      if (std::ranges::binary_search(skipped, rows++)) continue;
      table.append_distances(std::span(chunk.values).subspan(first, width), skipped);
    }
  }
  if (options.inputs.empty()) {
    table.rows.ranges = {table.rows.count_rows(rows, {})};
  } else if (table.rows.all_rows != rows) {
    throw DataError(input_name(options.distances) + " has " + counted(rows, "row") +
                    " of distances, and the input has " + counted(table.rows.all_rows, "row"));
  }
}

/// Gives every rank what it needs of rank 0's table in order to search.
void copy_to_all(const HostCommunicator& ranks, ObjectTable& table) {
  for (RowBlocks* const rows : {&table.coordinates, &table.values, &table.distances}) {
    detail::adopt(ranks, 0, rows->columns, rows->rows);
    rows->blocks.resize(ranks.value_of(0, rows->blocks.size()));
    for (std::vector<double>& block : rows->blocks) block = ranks.list_of(0, std::move(block));
  }
  table.labels = ranks.list_of(0, std::move(table.labels));
  table.weights = ranks.list_of(0, std::move(table.weights));
  detail::adopt(ranks, 0, table.rows.all_rows, table.rows.all_objects);
  if (ranks.rank() > 0) table.rows.ranges = {{.objects = table.rows.all_objects}};
}

}  // namespace

ObjectTable read_objects(const ObjectRequest& request) {
  const HostCommunicator& ranks = request.context.ranks;
  ObjectTable table{.parts = request.parts};
  if (request.spread == Spread::objects) table.rows.shards = ranks;
  if (!request.options.inputs.empty()) read_input(request, table);
  if (request.parts.distances)
    on_first_rank(ranks, [&] { read_distances(request.options, table); });
  if (request.spread == Spread::runs) copy_to_all(ranks, table);
  return table;
}

}  // namespace shoal::io
