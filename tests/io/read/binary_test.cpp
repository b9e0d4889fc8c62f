// Tests damaged binary files and the ends of blocks, which tests/drivers/test_formats.py cannot
// cover with NumPy and h5py.

#include <cmath>
#include <shoal/io/table_writer.hpp>

#include "io/support.hpp"

namespace shoal::io::test {
namespace {

using Binary = Files;

TEST_F(Binary, NpyIsRefusedWithItsCause) {
  const std::string four = raw<double>({1, 2, 3, 5});
  const std::vector<std::pair<std::string, std::string>> cases = {
      {npy("'<f8'", "(0, 2)", ""), "has no rows"},
      {npy("'<f8'", "(3, 2)", four), "claims more rows"},
      {gzipped(npy("'<f8'", "(1000000000000, 2)", four)), "claims more rows"},
      {npy("'<f8'", "(2305843009213693954, 1)", four.substr(16)), "claims more rows"},
      {npy("'<f8'", "(1, 1000000000000)", four), "limit of 200,000 columns"},
      {npy("'<f8'", "(1, 2)", four), "more data than its header claims"},
      {gzipped(npy("'<f8'", "(1, 2)", four)), "more data than its header claims"},
      {gzipped(npy("'<f8'", "(2, 2)", four, true)), "Fortran order"},
      {npy("'<f8'", "(1, 2, 2)", four), "3 dimensions"},
      {npy("'<f8'", "()", four), "0 dimensions"},
      {npy("'<f8'", "(2, 0)", ""), "rows of 0 bytes"},
      {npy("'<f8'", "(-2, 2)", four), "damaged"},
      {npy("'|O'", "(2, 2)", four), "pickled"},
      {npy("'<c16'", "(2,)", four), "no numeric column"},
      {npy("[('a', [('b', '<f8')])]", "(4,)", four), "nests"},
      {npy("'<f8'", "(2, 2)", four).substr(0, 30), "header is cut short"},
      {std::string("\x93NUMPY\x02\x00\xFF\xFF\xFF\xFF", 12), "header is too long"},
  };
  for (const auto& [bytes, message] : cases) EXPECT_TRUE(holds(read(bytes).error, message));
}

TEST_F(Binary, AThousandLabelsStayApart) {
  std::vector<int> labels;
  std::vector<std::string> names;
  for (int row = 0; row < 6000; ++row) {
    labels.push_back(row % 1000 - 3);
    names.push_back(std::to_string(labels.back()));
  }
  TableWriter writer(path("t.npy"), {.columns = {"x"}, .rows = std::ssize(labels)});
  writer.write(std::vector<double>(labels.size(), 0.5), labels);
  writer.commit();
  EXPECT_EQ(read_files({path("t.npy")}, {.columns = "x", .label = "label"}).labels, names);
}

TEST_F(Binary, Hdf5ReadsTheSameInAnyBlocksAndIsRefusedWhenDamaged) {
  const std::string file = path("a:b.h5");
  TableWriter writer(file, {.columns = {"y", "x"}, .rows = 4});
  writer.write(std::vector<double>{1, 2, 3, NAN, 5, 6, 1e300, 8}, std::vector{7, 8, -9, 7});
  writer.commit();
  for (const std::size_t block : {1, 30, 60, 1000}) {
    const Table table =
        read_files({file}, {.label = "label", .skip_bad_rows = true, .block_bytes = block});
    EXPECT_EQ(table.values, (std::vector<double>{1, 2, 5, 6}));
    EXPECT_EQ(table.labels, (std::vector<std::string>{"7", "-9"}));
    EXPECT_EQ(table.skipped, (std::vector<std::int64_t>{1, 3}));
    EXPECT_TRUE(holds(table.notes, "row 2, column 2 \"x\": the value is missing"));
  }
  EXPECT_EQ(read_files({file + ":/label"}).values, (std::vector<double>{7, 8, -9, 7}));

  testing::internal::CaptureStderr();
  const std::string bytes = bytes_of(file);
  EXPECT_TRUE(holds(read_files({file + ":/z"}).error, "holds y (4), x (4), label (4)"));
  EXPECT_TRUE(holds(read(bytes.substr(0, bytes.size() - 8)).error, "truncated"));
  EXPECT_TRUE(holds(read(gzipped(bytes)).error, "needs a plain file"));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_F(Binary, Hdf5ThatIsCutWhileItIsReadGivesNoZeros) {
  const std::vector<double> values(100'000, 0.5);
  TableWriter writer(path("t.h5"), {.columns = {"x"}, .rows = std::ssize(values)});
  writer.write(values, std::vector<int>(values.size()));
  writer.commit();
  TableReader reader({path("t.h5")}, {.columns = "x", .threads = 1, .block_bytes = 64});
  std::filesystem::resize_file(path("t.h5"), 100'000);
  const auto read_all = [&] {
    for (Chunk chunk; reader.next(chunk);) {
      ASSERT_EQ(chunk.values, std::vector<double>(chunk.values.size(), 0.5));
    }
  };
  EXPECT_THROW(read_all(), IoError);
}

}  // namespace
}  // namespace shoal::io::test
