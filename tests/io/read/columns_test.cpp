// Tests which columns are read: from a list, automatically, for a model, and across files.

#include <shoal/limits.hpp>

#include "io/support.hpp"

namespace shoal::io::test {
namespace {

using Columns = Files;
using Values = std::vector<double>;

/// Returns a table of thirty rows, whose column `name` lies between x and y and holds cell(row).
std::string table_with(const std::string& name, std::string (*cell)(int)) {
  std::string text = "x," + name + ",y\n";
  for (int row = 0; row < 30; ++row) {
    text += std::to_string(row * 7 % 11) + "," + cell(row) + "," + std::to_string(row % 4) + "\n";
  }
  return text;
}

std::string shuffled(int row) { return std::to_string(row * 7 % 30); }

TEST_F(Columns, AreListedByNameNumberAndRange) {
  const std::string text = "a, Depth ,\"b,c\",2020,e-f,g,g,G\n11,12,13,14,15,16,17,18\n";
  const auto pick = [&](const char* list) { return read(text, {.columns = list, .header = true}); };
  EXPECT_EQ(pick("5-6, DEPTH ,1").values, (Values{15, 16, 12, 11}));
  EXPECT_EQ(pick("\"b,c\",2020,e-f,G").values, (Values{13, 14, 15, 18}));
  EXPECT_EQ(pick("depth").columns, (std::vector<Column>{{"Depth", 2}}));
  EXPECT_TRUE(
      holds(pick("dept").error, "no column \"dept\"; its columns are 1 \"a\", 2 \"Depth\""));
  for (const char* wrong :
       {"0", "9", "3-9", "3-2", "1,,2", "a,1", "g", "\"a", "99999999999999999999"}) {
    EXPECT_TRUE(holds(pick(wrong).error, "usage: ")) << wrong;
  }
  EXPECT_TRUE(holds(read("1,2\n", {.columns = "x"}).error, "no header"));
  EXPECT_TRUE(holds(read("1,2\n", {.columns = "1-2", .label = "2"}).error, "as the label"));
}

TEST_F(Columns, ThatAreTextOrCountRowsAreLeftOut) {
  const std::vector<Column> expected = {{"x", 1}, {"y", 3}};
  const Table counter = read(table_with("n", [](int row) { return std::to_string(row + 1); }));
  EXPECT_EQ(counter.columns, expected);
  EXPECT_EQ(counter.notes,
            "using 2 columns: 1 \"x\", 3 \"y\"; left out as a row counter: 2 \"n\"\n");
  EXPECT_EQ(read(table_with("s", [](int row) { return "s" + shuffled(row); })).columns, expected);
  EXPECT_EQ(read(table_with("kind", shuffled), {.label = "kind"}).columns, expected);
  EXPECT_EQ(read(table_with("Label", shuffled)).columns, expected);
  const Table sparse =
      read(table_with("v", [](int row) { return std::string(row % 3 == 0 ? "1" : ""); }));
  EXPECT_EQ(sparse.columns, expected);
  EXPECT_TRUE(holds(sparse.notes, "left out as mostly empty: 2 \"v\""));
  EXPECT_EQ(read(table_with("notes", [](int) { return std::string(); })).values.size(), 60);
  EXPECT_EQ(
      read(table_with("src",
                      [](int row) { return "192.168.204." + std::to_string(100 + row * 7 % 30); }))
          .columns,
      expected);
  for (const char* name : {"reaction time", "grid", "humid", "heat_index"}) {
    EXPECT_EQ(read(table_with(name, shuffled)).columns.size(), 3) << name;
  }
}

TEST_F(Columns, ThatWouldSpoilTheDistancesStopTheRun) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {table_with("userId", shuffled), "looks like an id"},
      {table_with("v", [](int row) { return std::to_string(5000 + 3 * row); }), "looks like an id"},
      {table_with("Time (s)", shuffled), "looks like a time"},
      {table_with("t", [](int row) { return std::to_string(0.1 * row); }), "looks like a time"},
      {table_with("v", [](int row) { return std::to_string(1700000000 - row / 2); }),
       "looks like a time"},
  };
  for (const auto& [text, cause] : cases) {
    EXPECT_TRUE(holds(read(text).error, cause + "; choose the columns with --columns x,y"));
    EXPECT_EQ(read(text, {.columns = "1,3"}).values.size(), 60);
  }
}

TEST_F(Columns, ThatCannotBeUsedAreNamedTogetherWithAChoiceThatWorks) {
  const auto table = [](const std::string& first, int first_gap) {
    std::string text = first + ",x,a,b,y\n";
    for (int row = 0; row < 3000; ++row) {
      const auto cell = [&](int gap) { return row >= first_gap && row % 9 == gap ? "," : ",1.5"; };
      text += std::to_string(row * 7 % 30) + ",2.5" + cell(0) + cell(1) + ",3.5\n";
    }
    return text;
  };
  EXPECT_TRUE(holds(read(table("w", 1000)).error,
                    "most gaps are in 3 \"a\", 4 \"b\", so pass --columns w,x,y or"));
  EXPECT_EQ(read(table("w", 1000), {.columns = "w,x,y"}).values.size(), 9000);
  EXPECT_TRUE(holds(read(table("id", 0)).error,
                    "--columns x,y (which also avoids gaps or text in 3 \"a\", 4 \"b\")"));
  EXPECT_TRUE(holds(read("s,x,share\na,1,5%\nb,2,7%\n", {.columns = "1-3"}).error,
                    "no plain number in 1 \"s\", 3 \"share\", so pass --columns x"));
  EXPECT_TRUE(holds(read("s,label\na,4\nb,7\n").error, "pass --columns label"));
}

TEST_F(Columns, OfLabelsHaveALimitedLength) {
  const std::string longest(max_label_bytes, 'a');
  const std::string text = "x,c\n1," + longest + "\n2," + std::string(1 << 20, 'b') + "\n3,c\n";
  EXPECT_TRUE(holds(read(text, {.label = "c"}).error, "line 3, column 2 \"c\": the label"));
  EXPECT_TRUE(holds(read(text, {.label = "c"}).error,
                    "1,048,576 bytes, which is over the limit of 16,384"));
  EXPECT_EQ(read(text, {.label = "c", .skip_bad_rows = true}).labels,
            (std::vector<std::string>{longest, "c"}));
  const std::string array =
      npy("[('x', '|u1'), ('c', '|S20000')]", "(1,)", std::string(20001, 'b'));
  EXPECT_TRUE(holds(read(array, {.label = "c"}).error, "20,000 bytes, which is over the limit"));
}

TEST_F(Columns, OfAModelAreFoundByNameOrElseByPosition) {
  const ReadOptions named = {.model_columns = {{"a,\"b", 2}, {"1", 3}}, .header = true};
  EXPECT_EQ(read("1,z,\" A,\"\"B\"\n7,8,9\n", named).values, (Values{9, 7}));
  EXPECT_TRUE(holds(read("1,z\n7,8\n", named).error, "data: " + path("t") + " has no column"));

  const ReadOptions model = {.model_columns = {{"x", 2}, {"y", 4}}};
  EXPECT_EQ(read("5,6,7,9\n", model).values, (Values{6, 9}));
  EXPECT_EQ(read("5,6\n", model).values, (Values{5, 6}));
  EXPECT_TRUE(holds(read("5,6,7\n", model).error, "pass --columns"));
  EXPECT_EQ(read("5,6,7\n", {.columns = "3,1", .model_columns = model.model_columns}).values,
            (Values{7, 5}));
  EXPECT_TRUE(holds(read("5,6,7\n", {.columns = "3", .model_columns = model.model_columns}).error,
                    "the model has 2"));

  const ReadOptions unnamed = {.model_columns = {{"", 1}, {"", 2}}};
  EXPECT_EQ(read("x,y,z\n5,6,7\n", unnamed).values, (Values{5, 6}));
  EXPECT_TRUE(holds(read("id,x,y\n1,6,7\n2,8,9\n", unnamed).error, "only counts the rows"));
}

TEST_F(Columns, AreMatchedAcrossFiles) {
  const std::string first = write("a.csv", "x,y,kind\n1,2,p\n");
  const Table table = read_files(
      {write("empty.csv", ""), first, write("b.csv.gz", gzipped("Kind;extra;Y;X\nq;0;4,5;3\n")),
       write("header.csv", "x,y,kind\n"), write("c.txt", "5 6 p\n")},
      {.label = "kind"});
  EXPECT_EQ(table.values, (Values{1, 2, 3, 4.5, 5, 6}));
  EXPECT_EQ(table.labels, (std::vector<std::string>{"p", "q", "p"}));
  EXPECT_TRUE(holds(table.notes, "header.csv has no rows"));
  EXPECT_TRUE(
      holds(read_files({first, write("d.csv", "x,z\n1,2\n")}).error, "d.csv has no column \"y\""));
  EXPECT_TRUE(holds(read_files({first, write("e.csv", "1,2\n")}).error, "e.csv has 2 columns"));

  const Table absent = read_files({first, path("absent.csv")});
  EXPECT_TRUE(holds(absent.error, "io: cannot open " + path("absent.csv")));
  EXPECT_TRUE(absent.values.empty());
  EXPECT_TRUE(holds(read_files({folder}).error, "is a folder"));
  EXPECT_TRUE(holds(read_files({"-", "-"}).error, "usage: "));
}

TEST_F(Columns, OfLabelsKeepTheirTextAndAreBounded) {
  EXPECT_EQ(read("x,c\n1,\"=a,\"\"b\"\n2, NA \n3,\n4,?\n", {.label = "c"}).labels,
            (std::vector<std::string>{"=a,\"b", "NA", "", ""}));
  EXPECT_EQ(read("@relation r\n@attribute x real\n@attribute c {'o\\'k',b}\n@data\n{}\n{1 b}\n",
                 {.label = "c"})
                .labels,
            (std::vector<std::string>{"o'k", "b"}));
  std::string text;
  for (int row = 0; row <= max_classes; ++row) text += "1,c" + std::to_string(row) + "\n";
  TableReader reader({write("many.csv", text)}, {.label = "2"});
  Chunk chunk;
  ASSERT_TRUE(reader.next(chunk));
  EXPECT_EQ(chunk.labels[max_classes - 1], max_classes - 1);
  EXPECT_EQ(chunk.labels[max_classes], -1);
  EXPECT_TRUE(reader.classes_overflowed());
}

}  // namespace
}  // namespace shoal::io::test
