#include <cstdlib>
#include <nlohmann/json.hpp>
#include <numeric>

#include "io/support.hpp"
#include "read/text/scanner.hpp"

namespace shoal::io::test {
namespace {

class PublicData : public testing::Test {
 protected:
  void SetUp() override {
    const char* folder = std::getenv("SHOAL_DATA");
    if (folder == nullptr || !std::filesystem::exists(folder)) {
      GTEST_SKIP() << "SHOAL_DATA names no folder of public data";
    }
    data = folder;
  }

  std::filesystem::path data;
};

TEST_F(PublicData, TablesReadAsInPandas) {
  struct Expected {
    const char *file, *columns;
    std::size_t rows, skipped;
    double sum;
  };
  // The figures come from pandas.read_csv. They are the rows that dropna() keeps, the rows that it
  // drops, and the sum of all cells.
  const std::vector<Expected> tables = {
      {"kdd99/kddcup.data_10_percent.gz", "1,5,6,8-11,13-20,23-41", 494021, 0, 2465998574.54},
      {"earthquakes/world.csv.gz", "2-5", 187375, 0, 24433064.78257},
      {"earthquakes/world_m4.5_2018.csv.gz", "2-5,8", 7249, 55, 1520834.768633},
      {"shapes/3-spiral.arff", "1-2", 312, 0, 10842.9},
      {"shapes/D31.arff", "1-2", 3100, 0, 104989.6384},
      {"shapes/R15.arff", "1-2", 600, 0, 11986.236},
      {"shapes/aggregation.arff", "1-2", 788, 0, 26586},
      {"shapes/cluto-t4-8k.arff", "1-2", 8000, 0, 3799972.741842},
      {"shapes/cluto-t7-10k.arff", "1-2", 10000, 0, 6157338.177425},
      {"shapes/complex9.arff", "1-2", 3031, 0, 1881535},
      {"shapes/compound.arff", "1-2", 399, 0, 14438.1},
      {"shapes/dpb.arff", "1-2", 4000, 0, 1372.142187588},
      {"shapes/elliptical_10_2.arff", "1-2", 500, 0, 1106.4},
      {"shapes/elly-2d10c13s.arff", "1-2", 2796, 0, -1734.20936776},
      {"shapes/flame.arff", "1-2", 240, 0, 6780.55},
      {"shapes/jain.arff", "1-2", 373, 0, 13605.8},
      {"shapes/pathbased.arff", "1-2", 300, 0, 10810.5},
      {"shapes/s-set1.arff", "1-2", 5000, 0, 5048234247},
      {"shapes/s-set2.arff", "1-2", 5000, 0, 5015124464},
      {"shapes/spiral.txt", "1-3", 312, 0, 11471.9},
      {"shapes/spiral_decision_graph.txt", "1-2", 312, 0, 1380.84},
      {"streams/covertype_first15120.txt.gz", "2-55", 15120, 0, 105759946},
      {"streams/elec.csv.gz", "1-6", 45312, 0, 86554.742515},
      {"streams/insects_gradual_balanced_24150.csv.gz", "1-33", 24150, 0, 274823456.6956},
      {"streams/movingSquares.data.gz", "1-2", 200000, 0, 104974.4582948},
      {"streams/movingSquares.labels.gz", "1", 200000, 0, 300000},
      {"streams/powersupply.txt.gz", "1-3", 29928, 0, 10716419.5},
      {"regional/california_housing.csv.gz", "1-9", 20433, 207, 4329992484.175},
      {"regional/georgia_GData_utm.csv", "2-13", 159, 0, 715198235.5476},
      {"regional/meuse.csv", "1-10,12-14", 153, 2, 78428936.88656},
      {"pmed/pmed1.txt", "1-3", 201, 0, 30559},
      {"pmed/pmedopt.txt", "2", 40, 0, 221412},
      {"highdim/letter.arff.gz", "1-16", 20000, 0, 1896149},
      {"highdim/pendigits.arff.gz", "1-16", 10992, 0, 8918653},
  };
  for (const auto& [file, columns, rows, skipped, sum] : tables) {
    SCOPED_TRACE(file);
    const Table table = read_files({data / file}, {.columns = columns});
    EXPECT_EQ(table.error, "");
    EXPECT_EQ(table.values.size(), rows * table.columns.size());
    EXPECT_EQ(table.skipped.size(), skipped);
    EXPECT_NEAR(
        static_cast<double>(std::accumulate(table.values.begin(), table.values.end(), 0.0L)), sum,
        1e-11 * std::abs(sum));
  }
  EXPECT_TRUE(holds(read_files({data / "earthquakes/world_m4.5_2018.csv.gz"}).notes,
                    "left out as mostly empty: 7 \"nst\""));
}

nlohmann::json cells_by_name(const std::string& text) {
  const Scanner scanner(',', Quoting::csv);
  Record header;
  scanner.record(text, header);
  nlohmann::json rows = nlohmann::json::array();
  Record record;
  for (std::size_t at = header.text.size(); at < text.size(); at += record.text.size()) {
    scanner.record(std::string_view(text).substr(at), record);
    nlohmann::json& row = rows.emplace_back();
    for (std::size_t k = 0; k < record.cells.size(); ++k) {
      row[scanner.unescaped(header.cells.at(k))] = scanner.unescaped(record.cells[k]);
    }
  }
  return rows;
}

TEST_F(PublicData, CsvSpectrumCellsMatchTheirJson) {
  int files = 0;
  for (std::filesystem::path file :
       std::filesystem::directory_iterator(data / "formats/csv-spectrum")) {
    if (file.extension() != ".csv") continue;
    ++files;
    std::string text = bytes_of(file);
    if (!text.ends_with('\n')) text += '\n';
    auto expected = nlohmann::json::parse(bytes_of(file.replace_extension(".json")));
    // Two fixtures disagree with their own JSON: by a phone number, and by a CR that the CSV lacks.
    if (file.stem() == "location_coordinates") {
      expected["Contact Phone Number"] = "2095257564";
      expected = nlohmann::json::array({expected});
    }
    if (file.stem() == "newlines_crlf" && text.find('\r') == std::string::npos) {
      text = text.replace(text.find("upon \n"), 6, "upon \r\n");
    }
    EXPECT_EQ(cells_by_name(text), expected) << file;
  }
  EXPECT_EQ(files, 12);
}

}  // namespace
}  // namespace shoal::io::test
