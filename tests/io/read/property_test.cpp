// Tests that random tables, written in random ways, read back the same wherever blocks end.

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "io/support.hpp"

namespace shoal::io::test {
namespace {

class Property : public Files {
 protected:
  static constexpr int seeds = 60;

  std::size_t below(std::size_t count) { return random_() % count; }
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[below(choices.size())];
  }

  void start(int seed) {
    random_.seed(seed);
    expected_ = {};
    rows_ = 0;
  }

  /// Returns the cells of a new row of `dims` numbers, and adds the row to the expected result. The
  /// C library's strtod is the reference.
  std::vector<std::string> add_row(std::size_t dims, const std::string& label) {
    std::vector<std::string> cells;
    for (std::size_t k = 0; k < dims; ++k) {
      const double value =
          std::ldexp(static_cast<double>(random_()) - 9e18, static_cast<int>(below(60)) - 90);
      std::array<char, 64> text{};
      const auto digits = static_cast<int>(below(19));
      std::snprintf(text.data(), text.size(), below(4) == 0 ? "%.*e" : "%.*f",
                    rows_ == 0 ? 5 : digits, value);
      cells.emplace_back(text.data());
    }
    if (rows_ > 2 && below(10) == 0) {
      cells[below(dims)] = "NaN";
      expected_.skipped.push_back(rows_);
    } else {
      for (const std::string& cell : cells)
        expected_.values.push_back(std::strtod(cell.c_str(), nullptr));
      expected_.labels.push_back(label);
    }
    ++rows_;
    return cells;
  }

  /// Returns text that starts and ends with a letter, with a random mix of troublesome bytes
  /// between.
  std::string awkward_text() {
    std::string text = "a";
    for (std::size_t i = below(6); i > 0; --i) {
      text += one_of(
          {",", ";", "\t", " ", "\"", "'", "\\", "\n", "\r\n", "\r", "#", "%", "{", "\xFF", "b"});
    }
    return text + "z";
  }

  static std::string replaced(const std::string& text, char from, const std::string& to) {
    std::string result;
    for (const char c : text) result += c == from ? to : std::string(1, c);
    return result;
  }

  void expect_read_back(const std::string& bytes, std::size_t dims, bool may_gzip = true) {
    ReadOptions options{.columns = "1-" + std::to_string(dims),
                        .label = std::to_string(dims + 1),
                        .skip_bad_rows = true};
    for (const std::size_t block :
         {std::size_t{1}, 2 + below(40), 40 + below(400), std::size_t{100000}}) {
      options.block_bytes = block;
      options.threads = 1 + static_cast<int>(below(4));
      const Table table = read(may_gzip && below(3) == 0 ? gzipped(bytes) : bytes, options);
      ASSERT_EQ(table.error, "") << bytes;
      ASSERT_EQ(table.values, expected_.values) << bytes;
      ASSERT_EQ(table.labels, expected_.labels) << bytes;
      ASSERT_EQ(table.skipped, expected_.skipped) << bytes;
    }
  }

 private:
  std::mt19937_64 random_;
  Table expected_;
  std::int64_t rows_ = 0;
};

TEST_F(Property, DelimitedText) {
  for (int seed = 0; seed < seeds; ++seed) {
    start(seed);
    const std::size_t dims = 1 + below(5);
    const std::string delimiter = one_of({",", ", ", ";", "\t", "|", " ", "   "});
    const std::string decimal = delimiter[0] == ',' ? "." : one_of({".", ","});
    const std::string line_break = one_of({"\n", "\r\n", "\r"});
    std::string text = below(2) == 0 ? repeated("v" + delimiter, dims) + "c" + line_break : "";
    for (std::size_t row = 5 + below(40); row > 0; --row) {
      const std::string label = awkward_text();
      for (const std::string& cell : add_row(dims, label)) {
        const std::string quote = below(8) == 0 ? "\"" : "";
        text += quote + replaced(cell, '.', decimal) + quote + delimiter;
      }
      text += '"' + replaced(label, '"', "\"\"") + '"' + line_break;
      if (below(10) == 0) text += one_of({"", "# a \"remark"}) + line_break;
    }
    expect_read_back(below(2) == 0 ? text : text.substr(0, text.size() - line_break.size()), dims);

    const auto line =
        1 + std::count(text.begin(), text.end(), '\n') + std::count(text.begin(), text.end(), '\r');
    auto pairs = 0;
    for (auto at = text.find("\r\n"); at != std::string::npos; at = text.find("\r\n", at + 1))
      ++pairs;
    const Table bad = read(text + repeated("oops" + delimiter, dims) + "a",
                           {.columns = "1", .block_bytes = 1 + below(50)});
    EXPECT_TRUE(holds(bad.error, ", line " + std::to_string(line - pairs) + ", column 1"));
  }
}

TEST_F(Property, Arff) {
  for (int seed = 0; seed < seeds; ++seed) {
    start(seed);
    const std::size_t dims = 1 + below(5);
    std::string text =
        "@relation r\n" + repeated("@attribute v real\n", dims) + "@attribute c string\n@data\n";
    for (std::size_t row = 5 + below(40); row > 0; --row) {
      const std::string label = awkward_text();
      std::vector<std::string> cells = add_row(dims, label);
      const std::string quote = one_of({"'", "\""});
      const std::string escaped = replaced(replaced(label, '\\', "\\\\"), quote[0], "\\" + quote);
      cells.push_back(quote + replaced(replaced(escaped, '\n', "\\n"), '\r', "\\r") + quote);
      const bool sparse = below(3) == 0;
      for (std::size_t k = 0; k < cells.size(); ++k) {
        text += k > 0 ? one_of({",", ", "}) : sparse ? "{" : "";
        text += (sparse ? std::to_string(k) + " " : "") + cells[k];
      }
      text += (sparse ? "}" : "") + one_of({"\n", "\r\n", "\n% it's\n"});
    }
    expect_read_back(text, dims);
  }
}

TEST_F(Property, Npy) {
  for (int seed = 0; seed < seeds; ++seed) {
    start(seed);
    const std::size_t dims = 1 + below(20);
    const std::size_t rows = 5 + below(40);
    const bool fortran = below(2) == 0;
    const bool big = below(2) == 0;
    std::string data(rows * (dims + 1) * sizeof(double), '\0');
    for (std::size_t row = 0; row < rows; ++row) {
      const std::string label = std::to_string(below(5));
      std::vector<std::string> cells = add_row(dims, label);
      cells.push_back(label);
      for (std::size_t k = 0; k <= dims; ++k) {
        std::string bytes = raw<double>({std::strtod(cells[k].c_str(), nullptr)});
        if (big) std::reverse(bytes.begin(), bytes.end());
        data.replace((fortran ? k * rows + row : row * (dims + 1) + k) * bytes.size(), bytes.size(),
                     bytes);
      }
    }
    const std::string shape = "(" + std::to_string(rows) + ", " + std::to_string(dims + 1) + ")";
    expect_read_back(npy(big ? "'>f8'" : "'<f8'", shape, data, fortran), dims, !fortran);
  }
}

}  // namespace
}  // namespace shoal::io::test
