#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <shoal/io/table_reader.hpp>
#include <string>
#include <vector>

namespace shoal::io::test {

/// Holds everything that a TableReader gives.
struct Table {
  std::vector<Column> columns;
  std::vector<double> values;
  std::vector<double> times;
  bool dates = false;
  std::string time_format;
  std::vector<std::string> labels;    ///< empty for a row without a label
  std::vector<std::int64_t> skipped;  ///< from 0, among all input rows
  std::string notes;                  ///< joined by line breaks
  std::string warnings;               ///< likewise
  std::string error;                  ///< starts with "usage: ", "data: " or "io: "
};

Table read_files(const std::vector<std::string>& inputs, const ReadOptions& options = {});
std::string gzipped(std::string_view bytes);
std::string bytes_of(const std::string& path);
std::string repeated(std::string_view text, std::size_t times);
/// Returns the bytes of a .npy file of version 1.0.
std::string npy(const std::string& descr, const std::string& shape, std::string_view data,
                bool fortran_order = false);
testing::AssertionResult holds(const std::string& text, std::string_view part);

template <class T>
std::string raw(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// Gives each test a folder of its own.
class Files : public testing::Test {
 public:
  Files();
  ~Files() override;

  [[nodiscard]] std::string path(const std::string& name) const { return folder / name; }
  /// Writes a file in the test's folder, and returns its path.
  std::string write(const std::string& name, std::string_view bytes) const;
  /// Reads `bytes` as the file "t".
  [[nodiscard]] Table read(std::string_view bytes, const ReadOptions& options = {}) const {
    return read_files({write("t", bytes)}, options);
  }

  std::filesystem::path folder;
};

}  // namespace shoal::io::test
