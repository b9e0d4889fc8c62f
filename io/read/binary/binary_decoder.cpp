#include "read/binary/binary_decoder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <shoal/errors.hpp>
#include <shoal/io/dates.hpp>

#include <shoal/io/messages.hpp>

namespace shoal::io {
namespace {

/// Tells whether all values are valid coordinates. Magnitudes have the same order as their bits,
/// with NaN highest, and the compiler vectorises this form of the test.
bool all_coordinates(const double* values, std::size_t count) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63U;
  std::uint64_t borrows = 0;
  for (std::size_t i = 0; i < count; ++i) {
    borrows |= std::bit_cast<std::uint64_t>(max_coordinate) -
               (std::bit_cast<std::uint64_t>(values[i]) & ~sign);
  }
  return (borrows & sign) == 0;
}

/// A direct-mapped cache of the labels that short values have been given.
class KnownLabels {
 public:
  static constexpr int unknown = -2;

  /// Returns where the value's label is kept, or null if the value is too long.
  int* find(const char* value, std::size_t size) {
    std::uint64_t key = 0;
    if (size > sizeof key) return nullptr;
    // A copy of a constant size is one load.
    if (size == 4) {
      std::uint32_t word = 0;
      std::memcpy(&word, value, 4);
      key = word;
    } else if (size == 8) {
      std::memcpy(&key, value, 8);
    } else {
      for (std::size_t i = 0; i < size; ++i) key = key << 8U | static_cast<unsigned char>(value[i]);
    }
    constexpr std::uint64_t golden_ratio_multiplier = 0x9E3779B97F4A7C15;  // Fibonacci hashing
    Slot& slot = slots_[key * golden_ratio_multiplier >> (64U - slot_bits)];
    if (slot.key != key) slot = {key, unknown};
    return &slot.label;
  }

 private:
  static constexpr unsigned slot_bits = 9;
  struct Slot {
    std::uint64_t key = 0;
    int label = unknown;
  };
  std::array<Slot, 1U << slot_bits> slots_;
};

/// Counts the coordinates that a skipped row lacks, if it lacks nothing else.
void count_gaps(std::span<const double> row, int coordinates, ParsedBlock& parsed) {
  if (!std::ranges::all_of(row.subspan(coordinates), is_coordinate)) return;
  ++parsed.gap_rows;
  parsed.gaps.resize(coordinates);
  for (int k = 0; k < coordinates; ++k) parsed.gaps[k] += is_coordinate(row[k]) ? 0 : 1;
}

}  // namespace

void BinaryDecoder::Field::to_values(const char* from, std::size_t from_stride, std::size_t rows,
                                     std::size_t run, double* to, std::size_t to_stride) const {
  to_doubles(element, from, from_stride, rows, run, to, to_stride);
  if (coding != nullptr) coding->decode(to, rows, run, to_stride);
}

double BinaryDecoder::Field::to_date(const char* from) const {
  if (coding == nullptr || !coding->time) return to_seconds(element, from);
  double count = 0;
  to_values(from, 0, 1, 1, &count, 1);
  return coding->time->to_date(count);
}

std::string BinaryDecoder::Field::to_label(const char* from) const {
  if (coding == nullptr) return to_text(element, from);
  double stored = 0;
  double value = 0;
  to_doubles(element, from, 0, 1, 1, &stored, 1);
  to_values(from, 0, 1, 1, &value, 1);
  // An integer keeps all its digits if the coding leaves it alone.
  return value == stored ? to_text(element, from) : to_text(value);
}

bool BinaryDecoder::holds_dates(int column) {
  return !fields_[column].element.is_number() || fields_[column].counts_time();
}

void BinaryDecoder::add_column(std::string name, Field field) {
  require_column_limit(schema.input, fields_.size() + 1);
  schema.names.push_back(std::move(name));
  fields_.push_back(field);
}

BinaryDecoder::Packing BinaryDecoder::pack(const std::vector<int>& columns) const {
  std::vector<bool> needed(row_bytes_.size());
  for (const int k : columns) needed[fields_[k].part] = true;
  Packing packing;
  for (std::size_t part = 0; part < needed.size(); ++part) {
    packing.start.push_back(packing.row_bytes);
    if (!needed[part] || row_bytes_[part] == 0) continue;
    packing.parts.push_back(part);
    packing.row_bytes += row_bytes_[part];
  }
  return packing;
}

void BinaryDecoder::load(const Packing& packing, Block& block, bool sample) {
  block.bytes.resize(packing.row_bytes * block.rows);
  for (const std::size_t part : packing.parts) {
    read(part, block.first - 1, block.rows, &block.bytes[packing.start[part] * block.rows], sample);
  }
}

const char* BinaryDecoder::address(const Packing& packing, const Block& block, int column) const {
  const Field& field = fields_[column];
  return &block.bytes[packing.start[field.part] * block.rows + field.offset];
}

std::vector<ColumnProfile> BinaryDecoder::profile() {
  std::vector<ColumnProfile> profiles(fields_.size());
  std::vector<int> numeric;
  for (int k = 0; k < schema.width(); ++k) {
    if (fields_[k].element.is_number() && !fields_[k].counts_time()) numeric.push_back(k);
  }
  if (numeric.empty()) return profiles;
  const Packing packing = pack(numeric);
  Block block;
  block.first = 1;
  const auto fitting = static_cast<std::int64_t>(1 + 4 * sample_bytes / packing.row_bytes);
  block.rows = available(std::min<std::int64_t>({rows_, sample_rows, fitting}));
  if (block.rows == 0) throw Error("stopped by a signal");
  load(packing, block, true);
  for (const int k : numeric) {
    ColumnProfile& profile = profiles[k];
    profile.numeric = true;
    profile.numbers.resize(block.rows);
    fields_[k].to_values(address(packing, block, k), row_bytes_[fields_[k].part], block.rows, 1,
                         profile.numbers.data(), 1);
    profile.missing = static_cast<int>(
        std::erase_if(profile.numbers, [](double value) { return std::isnan(value); }));
  }
  return profiles;
}

void BinaryDecoder::find_runs() {
  const std::size_t numbers = decoded_.size() - (selection_.dates ? 1 : 0);
  for (std::size_t k = 0; k < numbers; ++k) {
    const Field& field = fields_[decoded_[k]];
    const Field& left = fields_[decoded_[k > 0 ? k - 1 : 0]];
    const bool continues = k > 0 && field.part == left.part && field.element == left.element &&
                           field.offset == left.offset + left.element.size;
    if (!continues) runs_.push_back({.first = k});
    ++runs_.back().count;
  }
}

void BinaryDecoder::select(const Selection& selection) {
  selection_ = selection;
  std::vector<int> columns = decoded_ = selection.decoded();
  if (selection.label >= 0) columns.push_back(selection.label);
  for (const int k : columns) {
    using Kind = Element::Kind;
    const Element& element = fields_[k].element;
    const bool is_text = element.kind == Kind::bytes || element.kind == Kind::utf32;
    const bool wants_dates = k == selection.time && selection.dates;
    if (wants_dates ? !is_text && element.kind != Kind::date && !fields_[k].counts_time()
                    : !element.is_number() && !(is_text && k == selection.label)) {
      throw DataError(schema.input + ": column " + schema.title(k) + " holds no " +
                      (wants_dates ? "dates" : "real numbers") +
                      (k == selection.label ? " or text" : ""));
    }
  }
  for (const int k : selection.kept) {
    using Kind = Element::Kind;
    const Element& element = fields_[k].element;
    if (!element.is_number() && element.kind != Kind::bytes && element.kind != Kind::utf32 &&
        element.kind != Kind::date) {
      throw DataError(schema.input + ": column " + schema.title(k) +
                      " holds no numbers, dates or text to keep");
    }
    columns.push_back(k);
  }
  find_runs();
  packing_ = pack(columns);
  // Each part is a read of its own, so a block of many parts is made longer.
  constexpr int parts_per_multiple = 8;
  constexpr int most_multiple = 16;
  const std::size_t bytes =
      block_bytes_ *
      std::clamp<std::size_t>(packing_.parts.size() / parts_per_multiple, 1, most_multiple);
  const std::size_t widest = std::max(packing_.row_bytes, sizeof(double) * columns.size());
  block_rows_ = static_cast<std::int64_t>(1 + bytes / widest);
}

bool BinaryDecoder::fetch(Block& block) {
  if (fetched_ == rows_) return false;
  block.first = fetched_ + 1;
  block.rows = available(std::min(block_rows_, rows_ - fetched_));
  if (block.rows == 0) return false;
  load(packing_, block, false);
  const auto text_apart = [&](int column) {
    const bool apart = column >= 0 && row_bytes_[fields_[column].part] == 0;
    return apart ? read_text(fields_[column].part, fetched_, block.rows)
                 : std::vector<std::string>();
  };
  block.labels = text_apart(selection_.label);
  block.dates = text_apart(selection_.time);
  block.kept.clear();
  for (const int k : selection_.kept) block.kept.push_back(text_apart(k));
  fetched_ += block.rows;
  return true;
}

/// Shortens the blocks so that a whole number of them makes up a rank's share of rows.
void BinaryDecoder::split(std::int64_t /*bytes*/, std::int64_t share_rows) {
  const std::int64_t blocks = (share_rows + block_rows_ - 1) / block_rows_;
  block_rows_ = (share_rows + blocks - 1) / blocks;
}

bool BinaryDecoder::pass() {
  if (fetched_ == rows_) return false;
  fetched_ = std::min(fetched_ + block_rows_, rows_);
  return true;
}

double BinaryDecoder::progress() const {
  return static_cast<double>(fetched_) / static_cast<double>(rows_);
}

void BinaryDecoder::add_labels(const Block& block, ParsedBlock& parsed) const {
  const Field& field = fields_[selection_.label];
  const std::size_t size = field.element.size;
  const std::size_t stride = row_bytes_[field.part];
  const char* const first =
      block.labels.empty() ? address(packing_, block, selection_.label) : nullptr;
  std::vector<int>& labels = parsed.chunk.labels;
  labels.reserve(parsed.chunk.rows());
  // Turning a number into text and looking that up costs more than all else in a narrow row.
  KnownLabels known;
  auto skipped = parsed.chunk.skipped.begin();
  for (std::int64_t row = 0; row < block.rows; ++row) {
    if (skipped != parsed.chunk.skipped.end() && *skipped == row) {
      ++skipped;
    } else if (first == nullptr) {
      parsed.add_label(block.labels[row]);
    } else {
      const char* const bytes = first + row * stride;
      int* const label = known.find(bytes, size);
      if (label != nullptr && *label != KnownLabels::unknown) {
        labels.push_back(*label);
        continue;
      }
      parsed.add_label(field.to_label(bytes));
      if (label != nullptr) *label = labels.back();
    }
  }
}

void BinaryDecoder::keep_cells(const Block& block, Chunk& chunk) const {
  const std::size_t width = selection_.kept.size();
  chunk.kept.resize(block.rows * width);
  for (std::size_t k = 0; k < width; ++k) {
    const Field& field = fields_[selection_.kept[k]];
    const bool is_date = field.element.kind == Element::Kind::date || field.counts_time();
    for (std::int64_t row = 0; row < block.rows; ++row) {
      std::string& cell = chunk.kept[row * width + k];
      if (!block.kept[k].empty()) {
        cell = block.kept[k][row];
        continue;
      }
      const char* const bytes =
          address(packing_, block, selection_.kept[k]) + row * row_bytes_[field.part];
      if (!is_date) {
        cell = field.to_label(bytes);
      } else if (const double date = field.to_date(bytes); !std::isnan(date)) {
        cell = TimeColumn{.dates = true}.text(date);
      }
    }
  }
}

void BinaryDecoder::decode(const Block& block, ParsedBlock& parsed) const {
  const std::size_t dims = decoded_.size();
  std::vector<double>& values = parsed.chunk.values;
  values.resize(dims * block.rows);
  // The rows of a tile stay in the nearest cache while one run after another fills them in.
  constexpr int tile_values = 2048;
  constexpr int least_tile_rows = 64;
  const auto tile =
      static_cast<std::int64_t>(std::max<std::size_t>(tile_values / dims, least_tile_rows));
  for (std::int64_t row = 0; row < block.rows; row += tile) {
    for (const ColumnRun& run : runs_) {
      const Field& field = fields_[decoded_[run.first]];
      const std::size_t stride = row_bytes_[field.part];
      field.to_values(address(packing_, block, decoded_[run.first]) + row * stride, stride,
                      std::min(tile, block.rows - row), run.count, &values[row * dims + run.first],
                      dims);
    }
  }
  if (selection_.dates) decode_dates(block, values);
  keep_rows(block, parsed);
  if (selection_.label >= 0) add_labels(block, parsed);
  if (!selection_.kept.empty()) keep_cells(block, parsed.chunk);
  if (selection_.time >= 0) parsed.extract_times(dims);
}

void BinaryDecoder::decode_dates(const Block& block, std::vector<double>& values) const {
  const Field& field = fields_[selection_.time];
  const char* const first =
      block.dates.empty() ? address(packing_, block, selection_.time) : nullptr;
  for (std::int64_t row = 0; row < block.rows; ++row) {
    values[(row + 1) * decoded_.size() - 1] =
        first == nullptr ? parse_date(block.dates[row]).value_or(NAN)
                         : field.to_date(first + row * row_bytes_[field.part]);
  }
}

void BinaryDecoder::keep_rows(const Block& block, ParsedBlock& parsed) const {
  Chunk& chunk = parsed.chunk;
  const std::size_t dims = decoded_.size();
  if (selection_.limits_values) {
    for (double& value : chunk.values) value = std::min(value, max_coordinate);
  }
  if (all_coordinates(chunk.values.data(), chunk.values.size())) {
    chunk.input_rows = block.rows;
    return;
  }
  for (std::int64_t row = 0; row < block.rows; ++row) {
    const double* const first = chunk.values.data() + row * dims;
    const double* const bad = std::find_if_not(first, first + dims, is_coordinate);
    if (bad != first + dims) {
      parsed.skip([&] {
        return schema.input + ", row " + std::to_string(block.first + row) + ", column " +
               schema.title(decoded_[bad - first]) + ": the value is " +
               (std::isnan(*bad) ? "missing" : "out of range");
      });
      count_gaps({first, dims}, selection_.coordinates, parsed);
      continue;
    }
    if (!chunk.skipped.empty()) std::copy_n(first, dims, chunk.values.data() + chunk.rows() * dims);
    ++chunk.input_rows;
  }
  chunk.values.resize(chunk.rows() * dims);
}

}  // namespace shoal::io
