// Tests delimited text and ARFF in the forms in which people save them.

#include "io/support.hpp"

namespace shoal::io::test {
namespace {

using namespace std::string_literals;
using Text = Files;
using Values = std::vector<double>;

struct Saved {
  std::string text;
  ReadOptions options = {};
};

const Values clean = {1.5, -2, 1500, 0.25, 5, 6};

TEST_F(Text, WithAHeaderReadsAsTheCleanFile) {
  const std::vector<Saved> files = {
      {"x,y\n1.5,-2\n1500,0.25\n5,6\n"},
      {"x,y\n1.5,-2\n1500,0.25,\n5,6"},
      {"x,y,\n1.5,-2,\n1500,0.25,\n5,6,\n"},
      {"x,y\n1.5,-2,\n1500,0.25,\n5,6,\n"},
      {"\n\nx,y\n\n1.5,-2\n  \n1500,0.25\n5,6\n\n\x1A"},
      {"x,y\r\n1.5,-2\r\n1500,0.25\r\n5,6\r\n"},
      {"x,y\r1.5,-2\r1500,0.25\r5,6\r"},
      {"\xEF\xBB\xBF\"x\",\"y\"\n1.5,-2\n1500,0.25\n5,6\n"},
      {"Survey of 2020\nStation,12\n\nx,y\n1.5,-2\n1500,0.25\n5,6\n"},
      {"Survey,\n,\nx,y\n1.5,-2\n1500,0.25\n5,6\n"},
      {"Survey, first part\nx,y\n1.5,-2\n1500,0.25\n5,6\n"},
      {"# 3 rows, \"raw\nx,y\n1.5,-2\n# moved,\"\n1500,0.25\n#7,8\n5,6\n"},
      {repeated("# 1\n", 1500) + "x,y\n1.5,-2\n1500,0.25\n5,6\n"},
      {"# x y\n1.5 -2\n1500 0.25\n5 6\n"},
      {"sep=;\nx;y\n1,5;-2\n1500;0,25\n5;6\n"},
      {"x;y\n1,5;-2\n1.500;0,25\n5;6\n"},
      {"x;y\n1,5;\u22122\n1\u00A0500,0;,25\n5;6\n"},
      {"x,y\n\"1,5\",-2\n1500,\"0,25\"\n5,6\n"},
      {"x,y\n1.5,-2\n\"1,500\",0.25\n5,6\n"},
      {"x\ty\n1.5\t-2\n1500\t0.25\n5\t6\n"},
      {"x|y\n1.5|-2\n1500|0.25\n5|6\n"},
      {"   x     y\n 1.5 \t  -2 \n1500  0.25\n   5     6\n"},
      {"x y\n1,5 -2\n1500 0,25\n5 6\n"},
      {" x , y \n 1.5 , -2 \n1500, \"0.25\" \n5,6\n"},
      {"x,y\n+1.5,-2.\n1.5D3,.25\n5e0,0.6E+1\n"},
      {"x,note,y\n1.5,\"a,\n\"\"b\"\"\",-2\n1500,\x1A\xFF\0 5\" nail,0.25\n5,\"Big\" Joe,6\n"s},
      {"x,y,tags\n1.5,-2,10;20;30\n1500,0.25,11;21;31\n5,6,12;22;32\n"},
      {"site\tx\ty\nPier 12\t1.5\t-2\nPier 17\t1500\t0.25\nPier 3\t5\t6\n"},
      {"colour,x,y\n#ff0000,1.5,-2\n#00ff00,1500,0.25\nblue,5,6\n"},
      {",x,y\n0,1.5,-2\n1,1500,0.25\n2,5,6\n"},
      {"\"x\" \"y\"\n\"1\" 1.5 -2\n\"2\" 1500 0.25\n\"3\" 5 6\n"},
      {"x,y\n1.5,-2\n\xEF\xBB\xBF\"x\",\"y\"\n1500,0.25\nx,y\n5,6\n"},
      {"x,y\nm,kg\n1.5,-2\n1500,0.25\n5,6\n"},
      {"x,y\n-,-\nm,kg\n1.5,-2\n1500,0.25\n5,6\n"},
      {"well,x,y\n,,mg/L\na,1.5,-2\nb,1500,0.25\nc,5,6\n"},
      {"Survey\nx;y\n[m];[\u00B0C]\n1,5;-2\n1500;0,25\n5;6\n"},
      {"#separator \\x09\n#fields\tx\tp\tq\ty\n#types\tdouble\tport\tstring\tcount\n"
       "1.5\t80\t\"\t-2\n1500\t22\t-\t0.25\n5\t80\t\"\t6\n#close\t2024-03-09-14-30-00\n"},
      {"@relation r\n@attribute x real\n@attribute y real\n@data\n1.5,-2% a,b\n1500,0.25 %\n"
       "{0 5, 1 6} % it's\n"},
      {"@relation r\n@attribute x real\n@attribute y real\n@data\n1.5 -2 % a\n1500 0.25%\n5 6\n"},
      {"x:y\n1.5:-2\n1500:0.25\n5:6\n", {.delimiter = ":"}},
      {"7,8\nx,y\n1.5,-2\n1500,0.25\n5,6\n", {.skip_lines = 1}},
      {gzipped("x,y\n1.5,-2\n15") + gzipped("00,0.25\n5,6\n") + "\0\0"s},
      {"% 1,2\n@RELATION r\n@attribute 'x' REAL\n@Attribute c{1,2}\n@attribute\ty\tnumeric % m\n"
       "@data\n1.5,1,-2,\n% it's\n1500,'2',0.25\n{0 5, 2 6}\n"},
      {"@relation r\n@attribute x real\n@attribute y real\n@data\n1.5 -2\n1500 0.25\n5 6\n"},
  };
  for (const auto& [text, options] : files) {
    SCOPED_TRACE(text.substr(0, 200));
    const Table table = read(text, options);
    EXPECT_EQ(table.error, "");
    EXPECT_EQ(table.values, clean);
    EXPECT_TRUE(table.skipped.empty());
    EXPECT_TRUE(table.columns.size() == 2 && table.columns[0].name == "x" &&
                table.columns[1].name == "y");
  }
}

TEST_F(Text, WithoutAHeaderKeepsItsFirstRow) {
  for (const char* text :
       {"1.5,-2\n1500,0.25\n5,6", "1,5;-2\n1500;0,25\n5;6\n", "1,5 -2,0\n1500,0 0,25\n5,0 6,0\n",
        "1.5, -2\n1500, 0.25\n5, 6\n", "My data\n1.5,-2\n1500,0.25\n5,6\n",
        "1.5\t-2\n1500 0.25\n5   6\n",
        "6 Dec 2018 10:00,1.5,-2\n7 Dec 2018 10:00,1500,0.25\n8 Dec 2018 9:00,5,6\n",
        "Survey, first, final\n1,5;-2,0\n1500,0;0,25\n5,0;6,0\n",
        "a,1.5,-2\nb,1500,0.25\nc,5,6\n"}) {
    SCOPED_TRACE(text);
    const Table table = read(text);
    EXPECT_EQ(table.error, "");
    EXPECT_EQ(table.values, clean);
  }
  EXPECT_EQ(read("0,0\n0,1\n1,0\n1,1\n").values, (Values{0, 0, 0, 1, 1, 0, 1, 1}));
  EXPECT_TRUE(holds(read("1,5\n2,25\n").notes, "is read as two numbers"));
  EXPECT_EQ(read("7").values, Values{7});
  EXPECT_EQ(read(",0,1\n0,1.5,-2\n1,1500,0.25\n2,5,6\n").values, clean);
}

TEST_F(Text, ThatIsAmbiguousNamesTheOptionThatSettlesIt) {
  struct Case {
    std::string text, message;
    ReadOptions settled;
    Values values;
  };
  const std::vector<Case> cases = {
      {"x\n1,5\n2,25\n", "--decimal ,", {.decimal = ","}, {1.5, 2.25}},
      {"1,5\n2,05\n", "--delimiter ,", {.delimiter = ","}, {1, 5, 2, 5}},
      {"x\ty\n1,234\t2\n", "line 2, column 1 \"x\": \"1,234\"", {.decimal = "."}, {1234, 2}},
      {"x;y\n1.234;2\n950;3\n", "--decimal", {.decimal = ","}, {1234, 2, 950, 3}},
      {"x,2020\n1.5,2\n3,4\n", "--header yes", {.header = true}, {1.5, 2, 3, 4}},
      {"0,1\n.5,.2\n.1,.3\n.4,.6\n", "--header yes", {.header = true}, {.5, .2, .1, .3, .4, .6}},
      {"n,2019,2020\na,4,9\nb,7,1\nc,3,3\n", "--header", {.header = true}, {4, 9, 7, 1, 3, 3}},
      {"0,1\n.5,.2\n.1,.3\n.4,.6\n",
       "--header no",
       {.header = false},
       {0, 1, .5, .2, .1, .3, .4, .6}},
      {"a,b\nx,y\n1,2\n", "--skip-lines 1", {.skip_lines = 1}, {1, 2}},
      {"x,y\nlow,high\n1,2\n", "--skip-bad-rows", {.skip_bad_rows = true}, {1, 2}},
      {"x:y\n1:2\n", "--delimiter :", {.delimiter = ":"}, {1, 2}},
      {"x,y\n1,2\n3,n.d.\n", "--missing n.d.", {.missing = "n.d."}, {1, 2}},
      {"x,y\n1,5,2,5\n", "decimal comma", {.skip_lines = 1}, {1, 5, 2, 5}},
  };
  for (const auto& [text, message, settled, values] : cases) {
    SCOPED_TRACE(text);
    EXPECT_TRUE(holds(read(text).error, message));
    const Table table = read(text, settled);
    EXPECT_EQ(table.error, "");
    EXPECT_EQ(table.values, values);
  }
}

TEST_F(Text, SkipsAndReportsRowsWithoutAUsableValue) {
  for (const std::string row : {"a,,2", "a,NA,2", "a,NaN,2", "a,?,2", "a,1,#N/A", "a,inf,2",
                                "a,1e300,2", "a,-1e999,2", ",,", "Total,1,2"}) {
    SCOPED_TRACE(row);
    const Table table = read("n,x,y\n" + repeated("a,1,2\n", 1200) + row + "\na,1e-999,4\n");
    EXPECT_EQ(table.skipped, std::vector<std::int64_t>{1200});
    ASSERT_EQ(table.values.size(), 2402);
    EXPECT_EQ(table.values[2400], 0);
    EXPECT_TRUE(holds(table.notes, "/t, line 1202"));
  }
  EXPECT_EQ(read("n,x\na,1\nTotal,1\n").error, "");
  EXPECT_EQ(read("sex,x\nTotal,3\nMale,1\nTotal,5\n").values, (Values{3, 1, 5}));
}

TEST_F(Text, StopsAtABadRowUnlessToldToSkipIt) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"1,< 0.04,a", "line 4, column 2 \"y\": \"< 0.04\" is not a number"},
      {"NA,12%,a", "\"12%\" is not a number"},
      {"1,\x1B[2J,a", "\"\\x1b[2J\" is not a number"},
      {"1,\u00E9\xFF\u009B,a", "\"\u00E9\\xff\\xc2\\x9b\" is not a number"},
      {"1,2", "line 4: \"1,2\" has 2 cells, but the table has 3"},
      {"1,2,5,a", "has 4 cells"},
      {"1,2,\"a", "line 4: a quote is not closed"},
  };
  for (const auto& [row, message] : cases) {
    SCOPED_TRACE(row);
    const std::string text = "x,y,n\r\n3,4,\"a\r\nb\"\r\n" + row + "\r\n5,6,b\r\n7,8,c\r\n";
    const Table stopped = read(text);
    EXPECT_TRUE(holds(stopped.error, "data: " + path("t")));
    EXPECT_TRUE(holds(stopped.error, message));
    EXPECT_EQ(stopped.values, (Values{3, 4}));
    const Table skipping = read(text, {.skip_bad_rows = true});
    EXPECT_EQ(skipping.values, (Values{3, 4, 5, 6, 7, 8}));
    EXPECT_EQ(skipping.skipped, std::vector<std::int64_t>{1});
  }
}

TEST_F(Text, ReadsALineThatRepeatsAsItReadsTheFirst) {
  const Table table =
      read("x,y,c\n1,2,a\n1,2,a\n1,2,ab\n3,,b\n3,,b\n1,2,ab\n1,2,ab\r1,2,ab\r\n4,2,ab\n",
           {.label = "c", .skip_bad_rows = true});
  EXPECT_EQ(table.values, (Values{1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 4, 2}));
  EXPECT_EQ(table.labels, (std::vector<std::string>{"a", "a", "ab", "ab", "ab", "ab", "ab"}));
  EXPECT_EQ(table.skipped, (std::vector<std::int64_t>{3, 4}));
}

TEST_F(Text, InArffMayHaveACommentAfterARow) {
  const Table table = read(
      "@relation r\n@attribute x real\n@attribute c {a,'5%'}\n@data\n1,a % first\n2,a\n"
      "3,'5%' % quoted\n4%,a\n",
      {.label = "c", .skip_bad_rows = true});
  EXPECT_EQ(table.labels, (std::vector<std::string>{"a", "a", "5%"}));
  EXPECT_EQ(table.skipped, std::vector<std::int64_t>{3});
}

TEST_F(Text, IsRefusedWithItsCause) {
  const std::string rows = "x,y\n" + repeated("1,2\n", 2000);
  const std::string packed = gzipped(rows);
  std::string wrong_sum = packed;
  wrong_sum[packed.size() - 6] ^= 1;
  const std::vector<std::pair<Saved, std::string>> cases = {
      {{""}, "has no rows"},
      {{"# nothing\nx,y\n\n"}, "has no rows"},
      {{"@relation r\n@attribute x real\n@data\n\n"}, "has no rows"},
      {{"x,y\n1,\n,2\n"}, "no row that can be used"},
      {{"x,y\na,b\n"}, "has no number in lines 1 to 2"},
      {{repeated("\n", 2 << 20) + "1,2\n"}, "--skip-lines"},
      {{"x,y\n5%,1\n7%,2\n"}, "\"5%\" is not a number"},
      {{"x,y\n1,4\n2,n.d.\n3,n.d.\n"}, "line 3, column 2 \"y\""},
      {{"1,2\n3,4,5\n6,7,8\n"}, "line 1: \"1,2\" has 2 cells"},
      {{"x;y\n" + repeated("1;2\n", 2000) + "1,5;2\n"}, "--decimal"},
      {{"x,y,n\n1,2,\"\n3,4,b\n5,6,\"\n", {.skip_bad_rows = true}}, "line 2: a quote"},
      {{"x,y\n" + repeated("1,2\n", 18) + "1,\n"}, "1 of 19 rows cannot be used, which is over 5%"},
      {{packed.substr(0, packed.size() - 4)}, "cut short"},
      {{packed.substr(0, packed.size() / 2)}, "cut short"},
      {{wrong_sum}, "damaged"},
      {{packed + "3,4\n"}, "damaged"},
      {{"\xFF\xFEx\0"s}, "UTF-16"},
      {{"PK\x03\x04"}, "zip"},
      {{"BZh11AY"}, "not with gzip"},
      {{"\x04\x01M"}, "has no number"},
      {{std::string(max_line_bytes + 1, '1')},
       "line 1: the line is longer than the limit of 16 MiB"},
      {{rows + "1,\"" + std::string(max_line_bytes, '\n')}, "line 2002: the line is longer"},
      {{repeated("1,", max_columns) + "1\n"}, "limit of 200,000 columns"},
      {{"@relation r\n@attribute x real\n1\n"}, "line 3"},
      {{"@relation r\n@attribute x relational\n@data\n"}, "line 2"},
      {{"@relation r\n@attribute x real\n"}, "without @data"},
      {{"@relation r\n@attribute x real\n@data\n{1 5}\n"}, "no valid sparse row"},
      {{rows, {.delimiter = "ab"}}, "usage: --delimiter"},
      {{rows, {.decimal = ";"}}, "usage: --decimal"},
      {{rows, {.skip_lines = -1}}, "usage: --skip-lines"},
  };
  for (const auto& [file, message] : cases) {
    EXPECT_TRUE(holds(read(file.text, file.options).error, message));
  }
  EXPECT_EQ(read("x,y\n" + repeated("1,2\n", 19) + "1,\n,\n,\n").skipped.size(), 3);
}

}  // namespace
}  // namespace shoal::io::test
