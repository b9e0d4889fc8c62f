#include "support.hpp"

#include <unistd.h>
#include <zlib.h>

#include <fstream>
#include <shoal/errors.hpp>
#include <sstream>

namespace shoal::io::test {
namespace {

void read_into(Table& table, const std::vector<std::string>& inputs, const ReadOptions& options) {
  TableReader reader(inputs, options);
  table.columns = reader.columns();
  table.dates = reader.has_dates();
  table.time_format = reader.time_format();
  for (const std::string& warning : reader.take_warnings()) table.warnings += warning + '\n';
  std::int64_t rows = 0;
  for (Chunk chunk; reader.next(chunk); rows += chunk.input_rows) {
    EXPECT_EQ(chunk.values.size(), chunk.rows() * table.columns.size());
    EXPECT_EQ(std::ssize(chunk.labels), options.label.empty() ? 0 : chunk.rows());
    table.values.insert(table.values.end(), chunk.values.begin(), chunk.values.end());
    table.times.insert(table.times.end(), chunk.times.begin(), chunk.times.end());
    for (const int label : chunk.labels)
      table.labels.push_back(label < 0 ? "" : reader.classes()[label]);
    for (const std::int64_t row : chunk.skipped) table.skipped.push_back(rows + row);
  }
  EXPECT_EQ(reader.skipped_rows(), std::ssize(table.skipped));
  for (const std::string& note : reader.take_notes()) table.notes += note + '\n';
}

}  // namespace

Table read_files(const std::vector<std::string>& inputs, const ReadOptions& options) {
  Table table;
  try {
    read_into(table, inputs, options);
  } catch (const InvalidArgument& error) {
    table.error = std::string("usage: ") + error.what();
  } catch (const DataError& error) {
    table.error = std::string("data: ") + error.what();
  } catch (const IoError& error) {
    table.error = std::string("io: ") + error.what();
  }
  EXPECT_EQ(table.error.find_first_of("\n\r\x1B"), std::string::npos) << table.error;
  return table;
}

std::string gzipped(std::string_view bytes) {
  z_stream stream{};
  EXPECT_EQ(deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY), Z_OK);
  std::string input(bytes);
  std::string packed(deflateBound(&stream, bytes.size()) + 16, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(input.data());
  stream.avail_in = input.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  EXPECT_EQ(deflate(&stream, Z_FINISH), Z_STREAM_END);
  deflateEnd(&stream);
  return packed.substr(0, stream.total_out);
}

std::string bytes_of(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

std::string npy(const std::string& descr, const std::string& shape, std::string_view data,
                bool fortran_order) {
  const std::string header = "{'descr': " + descr +
                             ", 'fortran_order': " + (fortran_order ? "True" : "False") +
                             ", 'shape': " + shape + ", }\n";
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size() % 256) +
         static_cast<char>(header.size() / 256) + header + std::string(data);
}

testing::AssertionResult holds(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << text << "\" lacks \"" << part << '"';
}

Files::Files() : folder(testing::TempDir() + "shoal-io-" + std::to_string(::getpid())) {
  std::filesystem::create_directories(folder);
}

Files::~Files() { std::filesystem::remove_all(folder); }

std::string Files::write(const std::string& name, std::string_view bytes) const {
  std::ofstream(path(name), std::ios::binary) << bytes;
  return path(name);
}

}  // namespace shoal::io::test
