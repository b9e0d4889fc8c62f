// Fuzzes the readers. Any bytes must give rows or a one-line shoal::Error, and the outcome must not
// depend on where blocks end.

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <shoal/errors.hpp>

#include "descriptor.hpp"
#include "read/inputs.hpp"

namespace {

using namespace shoal::io;

void require(bool condition) {
  if (!condition) std::abort();
}

struct Outcome {
  std::vector<double> values;
  std::vector<double> times;
  std::vector<std::string> labels;
  std::vector<std::int64_t> skipped;
  std::string error;

  bool operator==(const Outcome&) const = default;
};

/// Reads the file without a TableReader, whose threads would take most of the time.
Outcome read_all(const std::string& path, const ReadOptions& options) {
  Outcome outcome;
  try {
    const std::atomic<bool> stop = false;
    Inputs inputs({path}, options, {}, stop);
    Block block;
    ParsedBlock parsed;
    const Chunk& chunk = parsed.chunk;
    for (std::int64_t rows = 0; const auto decoder = inputs.fetch(block);
         rows += chunk.input_rows) {
      parsed.reset();
      decoder->decode(block, parsed);
      require(chunk.values.size() == chunk.rows() * inputs.columns().size());
      require(std::all_of(chunk.values.begin(), chunk.values.end(), is_coordinate));
      outcome.values.insert(outcome.values.end(), chunk.values.begin(), chunk.values.end());
      require(std::ssize(chunk.times) == (options.time.empty() ? 0 : chunk.rows()));
      require(std::all_of(chunk.times.begin(), chunk.times.end(), is_coordinate));
      require(parsed.excused.size() == chunk.skipped.size());
      require(parsed.reasons.size() == std::min(chunk.skipped.size(), reported_rows));
      outcome.times.insert(outcome.times.end(), chunk.times.begin(), chunk.times.end());
      for (const int k : chunk.labels)
        outcome.labels.push_back(k < 0 ? "" : parsed.classes.names()[k]);
      for (const std::int64_t row : chunk.skipped) outcome.skipped.push_back(rows + row);
      if (parsed.error) std::rethrow_exception(parsed.error);
    }
  } catch (const shoal::Error& error) {
    outcome.error = error.what();
    require(std::none_of(outcome.error.begin(), outcome.error.end(),
                         [](unsigned char c) { return c < ' '; }));
  }
  return outcome;
}

ReadOptions options_from(unsigned bits) {
  ReadOptions options;

  options.skip_bad_rows = (bits & 1U) != 0;
  if ((bits & 2U) != 0) options.columns = "1,x";
  if ((bits & 4U) != 0) options.label = "3";
  if ((bits & 8U) != 0) options.header = (bits & 16U) != 0;
  if ((bits & 32U) != 0) options.decimal = ",";
  if ((bits & 64U) != 0) options.skip_lines = 1;
  if ((bits & 128U) != 0) options.model_columns = {{"y", 2}, {"x", 1}};
  return options;
}

/// Takes the first line of `bytes`.
std::string take_line(std::string_view& bytes) {
  std::string line(bytes.substr(0, bytes.find('\n')));
  bytes.remove_prefix(std::min(line.size() + 1, bytes.size()));
  return line;
}

void add_value_options(unsigned bits, std::string_view& bytes, ReadOptions& options) {
  options.time = std::array{"", "1", "1,2", "1-3"}[bits & 3U];
  if ((bits & 4U) != 0) options.time_format = take_line(bytes);
  if ((bits & 8U) != 0) options.missing = take_line(bytes);
}

}  // namespace

/// Two bytes pick the options, and the rest is the file. Lines with the values of --time-format and
/// --missing may come between.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  std::string_view bytes(reinterpret_cast<const char*>(data) + 2, size - 2);
  ReadOptions options = options_from(data[0]);
  add_value_options(data[1], bytes, options);
  if (bytes.starts_with("\x89HDF")) return 0;  // HDF5 parses such files, not Shoal
  const Descriptor file(::memfd_create("table", 0));
  require(::write(file.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
  const std::string path = "/proc/self/fd/" + std::to_string(file.get());

  options.block_bytes = 4096;
  const Outcome whole = read_all(path, options);
  options.block_bytes = 1 + size % 31;
  const Outcome cut = read_all(path, options);
  // Damage to gzip data is found a block at a time, so the two reads may fail differently.
  const bool both_failed = !whole.error.empty() && !cut.error.empty();
  require(whole == cut || (both_failed && bytes.starts_with("\x1F\x8B")));
  return 0;
}
