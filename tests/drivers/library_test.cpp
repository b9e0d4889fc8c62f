// The program, which the variable SHOAL names, against the library on the same table.

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iomanip>
#include <shoal/shoal.hpp>
#include <sstream>

#include "support.hpp"

namespace shoal::test {
namespace {

namespace fs = std::filesystem;

std::string text_of(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

/// Returns the file that `shoal assign` should write.
std::string as_csv(const Labels& labels) {
  std::ostringstream out;
  out << (labels.outlier.empty() ? "row,cluster\n" : "row,cluster,outlier\n");
  for (std::size_t i = 0; i < labels.cluster.size(); ++i) {
    const auto cell = [&](int value) { return labels.cluster[i] < 0 ? "" : std::to_string(value); };
    out << i + 1 << ',' << cell(labels.cluster[i]);
    if (!labels.outlier.empty()) out << ',' << cell(labels.outlier[i]);
    out << '\n';
  }
  return out.str();
}

/// Each test works in a folder of its own, on shapes in noise that have one missing value.
class ProgramAndLibrary : public testing::Test {
 protected:
  void SetUp() override {
    fs::create_directories(folder_);
    fs::current_path(folder_);
  }

  void TearDown() override {
    fs::current_path(start_);
    fs::remove_all(folder_);
  }

  void make_table(int count, const std::vector<std::string>& names) {
    const Matrix<double> shapes("shapes", count, 2);
    generate(exec_, shapes, {}, {.kind = DataKind::shapes});
    values_ = to_vector(exec_, shapes);
    for (double& value : values_) value *= 80;
    values_[41] = NAN;
    std::ofstream file("table.csv");
    file << std::setprecision(17) << names[0] << ',' << names[1] << '\n';
    for (std::size_t i = 0; i < values_.size(); i += 2)
      file << values_[i] << ',' << values_[i + 1] << '\n';
  }

  [[nodiscard]] RawRows rows() const { return {values_, 2}; }

  static void shoal(const std::string& arguments) {
    ASSERT_EQ(std::system(("\"$SHOAL\" " + arguments + " --quiet").c_str()), 0) << arguments;
  }

  ExecutionSpace exec_;

 private:
  fs::path start_ = fs::current_path();
  fs::path folder_ = testing::TempDir() + "shoal-library-" + std::to_string(::getpid());
  std::vector<double> values_;
};

const std::vector<std::string> plain = {"x", "y"};
const std::vector<std::string> places = {"longitude", "latitude"};

TEST_F(ProgramAndLibrary, ClusterAStreamAlike) {
  for (const auto& names : {plain, places}) {
    make_table(30'000, names);
    shoal("stream table.csv -o program --force");
    shoal("assign program table.csv -o labels.csv --force");
    StreamClusterer clusterer(exec_, names);
    clusterer.update(rows());
    const StreamResult result = clusterer.clusters();
    EXPECT_GE(result.cluster_count(), 5);
    EXPECT_TRUE(as_csv(assign(exec_, result, rows())) == text_of("labels.csv"));
    EXPECT_TRUE(as_csv(assign(exec_, io::load_clusters("program"), rows())) ==
                text_of("labels.csv"));
    io::save(result, "library", io::Existing::replace);
    for (const std::string file : {"/snapshots/final.h5", "/clusters.csv", "/micro_clusters.csv"}) {
      EXPECT_TRUE(text_of("library" + file) == text_of("program" + file)) << file;
    }
  }
}

TEST_F(ProgramAndLibrary, ScaleAFileAndAPipeAlike) {
  make_table(70'000, plain);
  for (const bool is_file : {true, false}) {
    shoal(std::string("stream --normalize zscore -o program --force ") +
          (is_file ? "table.csv" : "- < table.csv"));
    StreamClusterer clusterer(exec_, plain, {.normalize = Normalization::zscore});
    if (is_file) clusterer.measure(rows());
    clusterer.update(rows());
    EXPECT_TRUE(clusterer.clusters().micro == io::load_clusters("program").micro) << is_file;
  }
}

TEST_F(ProgramAndLibrary, FindRegionsAlike) {
  for (const auto& names : {plain, places}) {
    make_table(1500, names);
    shoal("clever table.csv -o program --force");
    const RegionResult result = RegionFinder(exec_).find({rows(), names});
    EXPECT_GE(result.model.regions.size(), 5U);
    EXPECT_TRUE(as_csv({result.labels()}) == text_of("program/labels.csv"));
    EXPECT_EQ(assign(exec_, io::load_regions("program"), rows()).cluster, result.labels());
    io::save(result, "library", io::Existing::replace);
    for (const std::string file : {"/model.h5", "/regions.csv", "/labels.csv"}) {
      EXPECT_TRUE(text_of("library" + file) == text_of("program" + file)) << file;
    }
  }
  EXPECT_THROW(io::save(io::load_regions("program"), "copy"), InvalidArgument);
  EXPECT_FALSE(fs::exists("copy"));
}

TEST_F(ProgramAndLibrary, CarryOnEachOthersStreams) {
  make_table(20'000, plain);
  StreamClusterer clusterer(exec_, plain);
  clusterer.update(rows());
  io::save(clusterer.clusters(), clusterer.state(), "both");
  EXPECT_THROW(io::save(clusterer.clusters(), clusterer.state(), "both"), InvalidArgument);
  EXPECT_THROW(io::save(clusterer.clusters(), "both", io::Existing::replace), InvalidArgument);
  shoal("stream table.csv -o both --resume");
  StreamClusterer resumed(exec_, io::load_state("both"));
  clusterer.update(rows());
  shoal("macro both --horizon 5000 -o recent");
  EXPECT_TRUE(io::load_clusters("recent").macro == clusterer.window({.horizon = 5000}).macro);
  for (StreamClusterer* const each : {&clusterer, &resumed}) each->update(rows());
  EXPECT_TRUE(resumed.clusters().micro == clusterer.clusters().micro);
  EXPECT_EQ(resumed.clusters().run.skipped_rows, 3);

  // The state still knows the file, so the program does not take it a second time.
  io::save(resumed.clusters(), resumed.state(), "both", io::Existing::replace);
  shoal("stream table.csv -o both --resume");
  EXPECT_EQ(io::load_state("both").input.rows, 60'000);
}

TEST_F(ProgramAndLibrary, ARunThatIsMisusedLosesNothing) {
  make_table(2000, plain);
  shoal("stream table.csv -o kept");
  const StreamResult kept = io::load_clusters("kept");
  {
    io::StreamRun run(
        {.inputs = {"table.csv"}, .folder = "kept", .existing = io::Existing::resume});
    StreamClusterer fresh(exec_, plain);
    StreamClusterer resumed(exec_, run.setup(), {});
    StreamResult result = kept;
    EXPECT_TRUE(throws<InvalidArgument>([&] { run.save(result); }, "once feed() has returned"));
    EXPECT_TRUE(throws<InvalidArgument>([&] { run.feed(fresh.sink()); }, "made from its setup()"));
    run.feed(resumed.sink());
    EXPECT_TRUE(throws<InvalidArgument>([&] { run.feed(resumed.sink()); }, "only once"));
    resumed.update(rows());
    result = resumed.clusters();
    EXPECT_TRUE(throws<InvalidArgument>([&] { run.save(result); }, "not that of the checkpoint"));
    EXPECT_THROW(io::save(kept, resumed.state(), "mixed"), InvalidArgument);
  }
  EXPECT_EQ(io::load_state("kept").input.rows, 2000);
  EXPECT_TRUE(io::load_clusters("kept").micro == kept.micro);

  io::AssignRun run({.folder = "kept", .inputs = {"table.csv"}, .output = "labels.csv"});
  const auto no_labels = [](std::span<const double> /*values*/, int /*columns*/) {
    return Labels{};
  };
  EXPECT_TRUE(throws<InvalidArgument>([&] { run.write_labels(no_labels); }, "one entry for each"));
  EXPECT_TRUE(throws<InvalidArgument>([&] { run.write_labels(no_labels); }, "only once"));
  EXPECT_FALSE(fs::exists("labels.csv"));
}

}  // namespace
}  // namespace shoal::test
