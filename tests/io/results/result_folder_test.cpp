#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <shoal/errors.hpp>
#include <sstream>
#include <tuple>

#include "results/result_folder.hpp"

namespace shoal::io {
namespace {

namespace fs = std::filesystem;

/// Returns a result with one column, and three micro-clusters in two clusters.
StreamResult small_model() {
  StreamResult model;
  model.columns = {{"weight", 3}};
  model.scaling = Scaling::fit(Normalization::minmax, std::vector{Moments{2, 10, 20, 15, 50}});
  model.stream_options.expire_after = 500;
  model.peaks_options.clusters = 2;
  model.classes = {"=a,\"b\"", "\xff"};
  model.micro = {.dims = 1,
                 .classes = 2,
                 .counts = {.rows = 10, .initial = 6, .absorbed = 3, .expired = 2, .next_id = 9},
                 .id = {1, 4, 8},
                 .weight = {3, 4, 1},
                 .centroid = {0, 1, 0.5},
                 .m2 = {0.75, 0, 0},
                 .time_mean = {2, 6, 9},
                 .time_m2 = {2, 5, 0},
                 .last_time = {3, 10, 9},
                 .created = {0, 0, 8},
                 .class_counts = {3, 0, 0, 4, 0, 1}};
  model.micro.count = {3, 4, 1};
  model.micro.clock = {true, 1, 10};
  model.micro.absorption = {{6, 10}, {0, 4}, {0, 3}, {6, 10}};
  model.macro = {0.25, {3, 4, 1}, {1, 1, 0.5}, {1, 0, 1}, {0, 0, 1}, {1, 0}, {2, 2, 3}};
  return model;
}

bool same(const StreamResult& a, const StreamResult& b) {
  const auto parts = [](const StreamResult& model) {
    return std::tie(model.columns, model.scaling, model.classes, model.micro, model.macro,
                    model.stream_options.expire_after, model.peaks_options.clusters,
                    model.peaks_options.cutoff);
  };
  return parts(a) == parts(b);
}

std::string bytes_of(const fs::path& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

class Results : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(root_); }

  fs::path root_ = testing::TempDir() + "shoal-results-" + std::to_string(::getpid());
  fs::path folder_ = root_ / "result";
  StreamResult model_ = small_model();
};

TEST_F(Results, TheModelComesBackAsItWas) {
  save(model_, folder_);
  EXPECT_TRUE(same(load_clusters(folder_), model_));
}

TEST_F(Results, TablesAreInTheUnitsOfTheInputAndNamesStayText) {
  save(model_, folder_);
  EXPECT_EQ(bytes_of(folder_ / "micro_clusters.csv"),
            "id,weight,radius,density,distance,cluster,outlier,centroid_weight\n"
            "1,3,0.5,3,1,1,0,10\n4,4,0,4,1,0,0,20\n8,1,0,1,0.5,1,1,15\n");
  EXPECT_EQ(bytes_of(folder_ / "clusters.csv"),
            "cluster,weight,outlier_weight,micro_clusters,peak_id,density,distance,label,purity,"
            "centroid_weight\n"
            "0,4,0,1,4,4,1,\xff,1,20\n1,4,1,2,1,3,1,\"'=a,\"\"b\"\"\",0.75,11.25\n");
}

TEST_F(Results, AChangedByteIsRefusedOrChangesNothing) {
  save(model_, folder_);
  const fs::path path = folder_ / "snapshots" / "final.h5";
  const std::string good = bytes_of(path);
  int refused = 0;
  for (std::size_t at = 0; at < good.size(); at += 13) {
    std::string bad = good;
    bad[at] ^= 0x10;
    std::ofstream(path) << bad;
    try {
      ASSERT_TRUE(same(load_clusters(folder_), model_)) << "byte " << at;
    } catch (const Error& error) {
      ASSERT_NE(std::string(error.what()).find("final.h5"), std::string::npos) << error.what();
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

TEST_F(Results, NothingIsLeftUntilAResultIsWhole) {
  const ResultFolder folder(folder_, Existing::refuse);
  EXPECT_FALSE(fs::exists(root_));
  model_.macro.cluster.back() = 2;
  EXPECT_THROW(folder.write(model_), DataError);
  EXPECT_FALSE(fs::exists(root_));
}

TEST_F(Results, AResultThatAppearsDuringTheRunIsKept) {
  const ResultFolder slow(folder_, Existing::refuse);
  save(model_, folder_);
  EXPECT_THROW(slow.write(model_), InvalidArgument);
}

}  // namespace
}  // namespace shoal::io
