// Tests --missing, and the warning that suggests it.

#include "io/support.hpp"

namespace shoal::io::test {
namespace {

using Missing = Files;
using Values = std::vector<double>;
using Rows = std::vector<std::int64_t>;

/// Returns 400 temperatures from 10 to 30, with `code` in the place of every twentieth.
std::string readings(const std::string& code) {
  std::string text = "T\n";
  for (int row = 0; row < 400; ++row) {
    text += (row % 20 == 0 ? code : std::to_string(10 + row * 37 % 200 / 10.0)) + "\n";
  }
  return text;
}

TEST_F(Missing, CodesGetAWarningWhoseAdviceRemovesThem) {
  for (const std::string code : {"-200", "-9999", "999.9", "-999.25", "1e+20"}) {
    EXPECT_TRUE(holds(read(readings(code)).warnings, "pass --missing " + code + "\n"));
    const Table table = read(readings(code), {.missing = code});
    EXPECT_EQ(table.values.size(), 380);
    EXPECT_EQ(table.warnings, "");
  }
  EXPECT_TRUE(holds(read(readings("-200"), {.missing = "x"}).warnings, "--missing x,-200"));
  for (const char* ordinary : {"0", "-1", "250", "-200.37"}) {
    EXPECT_EQ(read(readings(ordinary)).warnings, "") << ordinary;
  }
  EXPECT_EQ(read("x\n" + repeated("-1\n1\n1\n", 50)).warnings, "");
}

TEST_F(Missing, ListedValuesAreSkippedWithoutLimit) {
  const std::string text =
      "t;x;y;c\n1;-200,0;1,5;a\n2;N.D.;n.d.;b\n3;1;2;-200\n-200;3;4;d\n5;n.d.;7;e\n6;5;6;f\n";
  const Table table = read(text, {.label = "c", .time = "t", .missing = "-200, n.d."});
  EXPECT_EQ(table.error, "");
  EXPECT_EQ(table.values, (Values{1, 2, 5, 6}));
  EXPECT_EQ(table.times, (Values{3, 6}));
  EXPECT_EQ(table.labels, (std::vector<std::string>{"-200", "f"}));
  EXPECT_EQ(table.skipped, (Rows{0, 1, 3, 4}));
  EXPECT_TRUE(holds(table.notes, "column 2 \"x\": -200 stands for a missing value\nskipped " +
                                     path("t") + ", line 3"));
  EXPECT_TRUE(
      holds(read("x,y\n1,-200\n2,\n3,4\n5,6\n7,8\n", {.missing = "-200"}).error, "over 5%"));
  EXPECT_EQ(
      read("t,x\n1900-01-01,1\n1970-01-01,2\n", {.time = "t", .missing = "1900-01-01,0"}).values,
      Values{2});
  EXPECT_TRUE(holds(read(text, {.missing = "\"a"}).error, "usage: --missing"));
}

TEST_F(Missing, NumbersAreFoundInBinaryFilesAndArff) {
  const std::string floats = npy("'<f4'", "(3,)", raw<float>({1, -999.9F, 2}));
  EXPECT_EQ(read(floats, {.missing = "-999.9"}).values, (Values{1, 2}));
  EXPECT_EQ(
      read("@relation r\n@attribute x real\n@data\n1\n-9\nx\n", {.columns = "x", .missing = "-9,x"})
          .values,
      Values{1});
}

TEST_F(Missing, ValuesOfZeekAreDashes) {
  const std::string log =
      "#separator \\x09\n#unset_field\t-\n#fields\tid.orig_h\tduration\n"
      "#types\taddr\tinterval\n192.168.204.100\t-\n" +
      repeated("192.168.204.101\t1.762\n", 30);
  const Table table = read(log);
  EXPECT_EQ(table.columns, (std::vector<Column>{{"duration", 2}}));
  EXPECT_EQ(table.values, Values(30, 1.762));
  EXPECT_EQ(table.skipped, Rows{0});
}

}  // namespace
}  // namespace shoal::io::test
