#include "clever/read_objects.hpp"

#include <algorithm>

#include <shoal/io/messages.hpp>
#include "job/each_rank.hpp"
#include "stream/stream_input.hpp"
#include "support/geometry.hpp"

namespace shoal::cli {
namespace {

/// About how many rows a rank reads at its turn.
constexpr int turn_rows = 4096;

/// Where the coordinates and the values are in a row of a chunk.
struct RowLayout {
  std::size_t width = 0;
  int coordinates = 0;
  std::vector<int> value_positions;
};

/// Counts the next chunk of the input.
Piece next_piece(const io::Chunk& chunk, ObjectTable& table) {
  Piece piece{table.all_rows, table.all_objects, chunk.rows(), chunk.skipped};
  table.all_rows += chunk.input_rows;
  table.all_objects += chunk.rows();
  return piece;
}

void keep(Piece piece, const io::Chunk& chunk, const RowLayout& layout, ObjectTable& table) {
  table.pieces.push_back(std::move(piece));
  table.labels.insert(table.labels.end(), chunk.labels.begin(), chunk.labels.end());
  std::vector<double> values;
  for (std::size_t first = 0; first < chunk.values.size(); first += layout.width) {
    const auto row = std::span(chunk.values).subspan(first, layout.width);
    if (layout.coordinates > 0) table.coordinates.append(row.first(layout.coordinates));
    values.clear();
    for (const int position : layout.value_positions) values.push_back(row[position]);
    if (!values.empty()) table.values.append(values);
  }
}

void keep_own_chunks(Input& input, const RowLayout& layout, ObjectTable& table) {
  while (const io::Chunk* chunk = input.next()) {
    Piece piece = next_piece(*chunk, table);
    if (input.owns(*chunk)) keep(std::move(piece), *chunk, layout, table);
  }
}

/// Rank 0 reads a chunk for each rank in turn.
void deal_chunks(StreamInput& input, const RowLayout& layout, ObjectTable& table) {
  const HostCommunicator& ranks = table.shards;
  for (bool more = true; more; more = ranks.value_of(0, more)) {
    std::vector<io::Chunk> chunks(ranks.size());
    std::vector<detail::Message> pieces(ranks.size());
    on_first_rank([&] {
      for (int rank = 0; more && rank < ranks.size(); ++rank) {
        const io::Chunk* const chunk = input.own().front().next();
        more = chunk != nullptr;
        if (!more) break;
        chunks[rank] = *chunk;
        const Piece piece = next_piece(*chunk, table);
        pieces[rank].write(piece.first_row, piece.first_object, piece.objects, piece.skipped);
      }
    });
    std::vector<std::span<const double>> values;
    std::vector<std::span<const int>> labels;
    std::vector<std::span<const char>> outlines;
    for (int rank = 0; rank < ranks.size(); ++rank) {
      values.emplace_back(chunks[rank].values);
      labels.emplace_back(chunks[rank].labels);
      outlines.emplace_back(pieces[rank].bytes());
    }
    const io::Chunk own{.values = ranks.exchange(values), .labels = ranks.exchange(labels)};
    detail::Message outline(ranks.exchange(outlines));
    if (outline.bytes().empty()) continue;
    Piece piece;
    outline.read(piece.first_row, piece.first_object, piece.objects, piece.skipped);
    keep(std::move(piece), own, layout, table);
  }
  detail::adopt(ranks, 0, table.all_rows, table.all_objects);
}

void settle_geometry(const CleverCall& call, StreamInput& input, Console& console,
                     io::SavedRegions& saved) {
  std::optional<Sphere> sphere;
  if (call.metric.value_or(Distance::haversine) == Distance::haversine) {
    sphere = find_sphere(saved.columns,
                         call.metric ? std::optional(Metric::haversine) : std::nullopt, console);
  }
  for (Input& own : input.own()) own.expect_places(sphere);
  saved.scaling = Scaling::unscaled(static_cast<int>(saved.columns.size()), sphere);
  const Distance metric = sphere ? Distance::haversine : call.metric.value_or(Distance::euclidean);
  saved.metric = distance_names.at(static_cast<int>(metric));
}

void read_input(const CleverCall& call, const io::ReadOptions& options, Console& console,
                io::SavedRegions& saved, ObjectTable& table) {
  const StreamInput::Plan plan{.read_on_one_rank = table.shards.alone(),
                               .buffer = turn_rows * job_ranks().size()};
  StreamInput input(call.inputs, options, plan, console);
  const std::vector<io::Column>& columns = input.columns();
  RowLayout layout;
  for (const Input& own : input.own()) {
    layout = {columns.size(), own.reader().coordinates(), own.reader().value_positions()};
  }
  detail::adopt(job_ranks(), 0, layout.width, layout.coordinates, layout.value_positions);
  table.coordinates.columns = layout.coordinates;
  table.values.columns = static_cast<int>(layout.value_positions.size());
  saved.columns.assign(columns.begin(), columns.begin() + layout.coordinates);
  for (const int position : layout.value_positions) saved.values.push_back(columns[position]);
  if (call.distances.empty()) settle_geometry(call, input, console, saved);

  console.begin("reading");
  if (input.mode() == StreamInput::Mode::split) {
    keep_own_chunks(input.own().front(), layout, table);
  } else if (table.shards.alone()) {
    on_first_rank([&] { keep_own_chunks(input.own().front(), layout, table); });
  } else {
    deal_chunks(input, layout, table);
  }
  on_first_rank([&] {
    const Input& own = input.own().front();
    saved.classes = own.reader().classes();
    if (own.reader().classes_overflowed()) {
      throw DataError("--label has over " + counted(std::ssize(saved.classes), "distinct value"));
    }
    own.warn_of_skipped(own.skipped_rows());
  });
  detail::adopt(job_ranks(), 0, saved.classes);
}

std::vector<double> without(std::span<const double> row, std::span<const std::int64_t> positions) {
  std::vector<double> kept;
  for (std::int64_t k = 0; k < std::ssize(row); ++k) {
    if (!std::ranges::binary_search(positions, k)) kept.push_back(row[k]);
  }
  return kept;
}

/// Adds the matrix of distances between the input's rows, less those of the rows it skipped.
void read_distances(const CleverCall& call, const io::ReadOptions& text_options,
                    ObjectTable& table) {
  std::vector<std::int64_t> skipped;
  for (const Piece& piece : table.pieces) {
    for (const std::int64_t position : piece.skipped) skipped.push_back(piece.first_row + position);
  }
  // Bad rows are "skipped", so that the reader names the cell of the first, whatever it holds.
  io::TableReader reader({call.distances}, {.unlisted = io::Unlisted::all,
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
      if (std::ranges::binary_search(skipped, rows++)) continue;
      table.distances.append(without(std::span(chunk.values).subspan(first, width), skipped));
    }
  }
  if (call.inputs.empty()) {
    table.pieces = {next_piece({.input_rows = rows}, table)};
  } else if (table.all_rows != rows) {
    throw DataError(io::input_name(call.distances) + " has " + counted(rows, "row") +
                    " of distances, and the input has " + counted(table.all_rows, "row"));
  }
}

/// Gives every rank what it needs of rank 0's table in order to search.
void copy_to_all(ObjectTable& table) {
  const HostCommunicator& ranks = job_ranks();
  for (RowBlocks* const rows : {&table.coordinates, &table.values, &table.distances}) {
    detail::adopt(ranks, 0, rows->columns, rows->rows);
    rows->blocks.resize(ranks.value_of(0, rows->blocks.size()));
    for (std::vector<double>& block : rows->blocks) block = ranks.list_of(0, std::move(block));
  }
  table.labels = ranks.list_of(0, std::move(table.labels));
  detail::adopt(ranks, 0, table.all_rows, table.all_objects);
  if (!leads_job()) table.pieces = {{.objects = table.all_objects}};
}

}  // namespace

ObjectTable read_objects(const CleverCall& call, const io::ReadOptions& options, Console& console,
                         io::SavedRegions& saved) {
  ObjectTable table{call.spread == Spread::objects ? job_ranks() : HostCommunicator()};
  if (!call.inputs.empty()) read_input(call, options, console, saved, table);
  if (!call.distances.empty()) on_first_rank([&] { read_distances(call, options, table); });
  if (call.spread == Spread::runs) copy_to_all(table);
  return table;
}

}  // namespace shoal::cli
