#include <shoal/assign.hpp>

#include "table.hpp"

namespace shoal::test {
namespace {

constexpr StreamClustererOptions small{.micro_clusters = 60};
constexpr StreamClustererOptions zscored{.normalize = Normalization::zscore, .micro_clusters = 60};

StreamResult in_one_call(const RawTable& table, const StreamClustererOptions& options = small) {
  StreamClusterer clusterer(ExecutionSpace(), table.width, options);
  table.give(clusterer, 0, table.size());
  return clusterer.clusters();
}

RawTable without_rows(const RawTable& table, const std::vector<int>& dropped) {
  RawTable rest{.width = table.width};
  for (int i = 0; i < table.size(); ++i) {
    if (std::ranges::count(dropped, i) > 0) continue;
    const auto row = std::span(table.values).subspan(std::size_t(i) * table.width, table.width);
    rest.values.insert(rest.values.end(), row.begin(), row.end());
    rest.labels.push_back(table.labels[i]);
    rest.times.push_back(table.times[i]);
  }
  return rest;
}

TEST(StreamClusterer, FindsAndLabelsClustersWithNoOptions) {
  const ExecutionSpace exec;
  const RawTable table = RawTable::blobs(6000);
  StreamClusterer clusterer(exec, {"a", "b", "c"});
  clusterer.update(table.rows(), {.labels = table.labels});
  const StreamResult result = clusterer.clusters();
  ASSERT_EQ(result.cluster_count(), 3);
  EXPECT_EQ(result.run.quality.value().ari, 1);
  EXPECT_EQ(result.classes, (std::vector<std::string>{"0", "1", "2"}));
  const std::vector<double> rows = {0, 0, 0, 1, 0, 1, 0, 0, NAN, 0, 0, 0.01, 40, 40, 40};
  const Labels labels = assign(exec, result, {rows, 3});
  EXPECT_NE(labels.cluster[0], labels.cluster[1]);
  EXPECT_EQ(labels.cluster[2], -1);
  EXPECT_EQ(labels.cluster[3], labels.cluster[0]);
  EXPECT_EQ(labels.outlier, (std::vector<std::uint8_t>{0, 0, 0, 0, 1}));
}

TEST(StreamClusterer, TakesEitherPrecisionInAnyMemoryAndLayout) {
  const ExecutionSpace exec;
  const Rows rows = uniform_rows(15'000, 3, 1);
  const auto host = [](const auto& view) {
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  };
  const std::vector<int> labels(rows.size(), 1);
  for (const auto& options : {small, zscored}) {
    const auto result_of = [&](const RawRows& raw, const RawColumn<int>& classes) {
      StreamClusterer clusterer(exec, 3, options);
      clusterer.update(raw, {.labels = classes});
      return clusterer.clusters();
    };
    const StreamResult expected = result_of(to_device(rows), labels);
    expect_same(result_of(to_device<float>(rows), to_device_vector(labels)), expected);
    expect_same(result_of(to_device<float, Kokkos::LayoutLeft>(rows), labels), expected);
    expect_same(result_of(host(to_device<float>(rows)), labels), expected);
    expect_same(result_of(host(to_device<double, Kokkos::LayoutLeft>(rows)), labels), expected);
  }
}

TEST(StreamClusterer, NeitherSplitsNorQueriesChangeTheResult) {
  RawTable table = RawTable::blobs(70'000, 1000);
  table.at(5, 1) = NAN;
  table.times[999] = 1e12;
  table.times[67'000] = NAN;
  for (int i = 68'000; i < table.size(); ++i) table.times[i] += 1e8;
  StreamClusterer clusterer(ExecutionSpace(), 3, zscored);
  int first = 0;
  for (const int end : {1, 2, 50, 1000, 1001, 66'000, 68'001, 70'000}) {
    table.give(clusterer, std::exchange(first, end), end);
    EXPECT_EQ(clusterer.state().rows(), end);
    const StreamResult so_far = clusterer.clusters();
    EXPECT_EQ(so_far.micro.counts.rows + so_far.run.skipped_rows, end);
  }
  const StreamResult result = clusterer.clusters();
  expect_same(result, in_one_call(table, zscored));
  EXPECT_EQ(result.run.scaling_source, ScalingSource::first_rows);
  EXPECT_TRUE(result.micro == in_one_call(without_rows(table, {5, 999, 67'000}), zscored).micro);
  ASSERT_EQ(result.run.warnings.size(), 2U);
  EXPECT_EQ(result.run.warnings[0],
            "skipped row 1000: the time 1000000000000 is far in the future of the rows around it");
  EXPECT_EQ(result.run.warnings[1], "skipped 3 of 70,000 rows");
}

TEST(StreamClusterer, FitsItsScalingToMeasuredRowsOrToRanges) {
  const ExecutionSpace exec;
  RawTable table = RawTable::blobs(70'000);
  table.at(69'000, 0) = 7;
  table.at(3, 0) = -9;
  table.at(3, 1) = NAN;
  StreamClusterer measured(exec, 3, {.normalize = Normalization::minmax, .micro_clusters = 60});
  measured.measure(table.rows());
  table.give(measured, 0, table.size());
  const StreamResult result = measured.clusters();
  EXPECT_EQ(result.run.scaling_source, ScalingSource::input);
  EXPECT_NEAR(result.scaling.scale[0], 7, 0.3);

  const std::vector<double> ranges = {0, 0, 0, 1, 2, 4};
  StreamClusterer ranged(exec, 3, small);
  ranged.set_ranges({ranges, 3});
  table.give(ranged, 0, table.size());
  EXPECT_EQ(ranged.clusters().scaling.scale, (std::vector<double>{1, 2, 4}));
  EXPECT_EQ(ranged.clusters().run.far_rows, 1);
  EXPECT_THROW(ranged.set_ranges({ranges, 3}), InvalidArgument);
}

TEST(StreamClusterer, ResumesUnderTheSameRangesThoughAnotherBuildRoundedThem) {
  const RawTable table = RawTable::blobs(500);
  StreamClusterer first(ExecutionSpace(), 3, zscored);
  first.set_ranges(table.rows());
  table.give(first, 0, 500);
  ClustererState state = first.state();
  state.scaling.scale[1] = std::nextafter(state.scaling.scale[1], 0);
  StreamClusterer second(ExecutionSpace(), state);
  second.set_ranges(table.rows());
  EXPECT_TRUE(second.clusters().scaling == state.scaling);
  EXPECT_TRUE(throws<InvalidArgument>([&] { second.set_ranges(table.rows().slice(0, 499)); },
                                      "cannot change --ranges"));
}

TEST(StreamClusterer, ScalesAColumnThatDominatesHoweverTheRowsAreSplit) {
  RawTable table = RawTable::blobs(70'000);
  for (int row = 25'000; row < 70'000; ++row) table.at(row, 2) *= 1e5;
  const StreamResult whole = in_one_call(table);
  EXPECT_EQ(whole.scaling.method, Normalization::robust);
  StreamClusterer parts(ExecutionSpace(), 3, small);
  for (int first = 0; first < 70'000; first += 700) table.give(parts, first, first + 700);
  EXPECT_TRUE(parts.clusters().micro == whole.micro);
  EXPECT_TRUE(parts.clusters().scaling == whole.scaling);
}

TEST(StreamClusterer, KeepsALastRowAfterAPauseInItsState) {
  RawTable table = RawTable::blobs(3000);
  for (int row = 1500; row < 3000; ++row) table.times[row] += 1e9;
  StreamClusterer first(ExecutionSpace(), 3, small);
  table.give(first, 0, 1501);
  EXPECT_EQ(first.clusters().micro.counts.rows, 1500);
  StreamClusterer second(ExecutionSpace(), first.state());
  table.give(second, 1501, 3000);
  EXPECT_TRUE(second.clusters().micro == in_one_call(table).micro);
}

TEST(StreamClusterer, StopsAtALateRowWithTheRowsBeforeItTaken) {
  RawTable table = RawTable::blobs(3000);
  table.times[2000] -= 11;
  StreamClusterer clusterer(ExecutionSpace(), 3, small);
  EXPECT_TRUE(throws<DataError>([&] { table.give(clusterer, 0, 3000); },
                                "row 2001: the time 4989 is 9 behind"));
  EXPECT_EQ(clusterer.state().input.rows, 2000);
  table.give(clusterer, 2001, 3000);
  const StreamResult skipping = in_one_call(table, {.micro_clusters = 60, .skip_bad_rows = true});
  EXPECT_TRUE(clusterer.clusters().micro == skipping.micro);
  EXPECT_EQ(skipping.run.skipped_rows, 1);
  EXPECT_EQ(in_one_call(table, {.max_lateness = 9}).micro.counts.rows, 3000);
}

TEST(StreamClusterer, KnowsPlacesByTheirNames) {
  const ExecutionSpace exec;
  std::vector<double> places;
  for (const Row& row : gaussian_rows(3000, {{180, 10}, {20, -40}}, 1, 1)) {
    places.insert(places.end(), {std::remainder(row[0], 360), row[1]});
  }
  std::vector<std::string> notes;
  const Diagnostics diagnostics([&](Severity, const std::string& text) { notes.push_back(text); });
  StreamClusterer clusterer(exec, {"lon", "lat"}, small, {.diagnostics = diagnostics});
  clusterer.update({places, 2});
  EXPECT_EQ(clusterer.clusters().cluster_count(), 2);
  EXPECT_EQ(notes, std::vector<std::string>{"taking lat and lon as places on the globe"});
  const std::vector<double> nowhere = {20, -40, 20, 91};
  EXPECT_TRUE(throws<DataError>([&] { clusterer.update({nowhere, 2}); }, "row 3002: latitude 91"));
  EXPECT_EQ(assign(exec, clusterer.clusters(), {nowhere, 2}).cluster[1], -1);
}

TEST(StreamClusterer, RefusesTooManyMissingValuesUnlessTold) {
  RawTable table = RawTable::blobs(1000);
  for (int i = 0; i < 51; ++i) table.at(10 * i, 2) = NAN;
  EXPECT_TRUE(throws<DataError>([&] { in_one_call(table); }, "51 of 1,000 rows"));
  EXPECT_EQ(in_one_call(table, {.skip_bad_rows = true}).run.skipped_rows, 51);
}

TEST(StreamClusterer, GoesOnFromItsState) {
  const RawTable table = RawTable::blobs(80'000);
  for (const auto& options : {small, zscored}) {
    StreamClusterer first(ExecutionSpace(), 3, options);
    table.give(first, 0, 70'001);
    StreamClusterer second(ExecutionSpace(), first.state());
    table.give(second, 70'001, 80'000);
    expect_same(second.clusters(), in_one_call(table, options));
    EXPECT_GE(second.window({.horizon = 20'000}).micro.counts.rows, 10'000);
    EXPECT_TRUE(throws<InvalidArgument>(
        [&] { StreamClusterer(ExecutionSpace(), first.state(), {.buffer = 7}); },
        "cannot change --buffer"));
  }
}

TEST(StreamClusterer, FitsAScalingOfVeryFewRowsAgain) {
  const RawTable table = RawTable::blobs(5000, 1000);
  StreamClusterer first(ExecutionSpace(), 3, zscored);
  table.give(first, 0, 4);
  StreamClusterer second(ExecutionSpace(), first.state());
  table.give(second, 4, 5000);
  const StreamResult result = second.clusters();
  EXPECT_EQ(result.micro.counts.rows, 5000);
  EXPECT_NEAR(result.scaling.scale[2] / in_one_call(table, zscored).scaling.scale[2], 1, 0.15);
}

TEST(StreamClusterer, NoScalingIsFittedToNoRows) {
  const RawTable table = RawTable::blobs(5000, 1000);
  const std::vector<double> missing(6, NAN);
  StreamClusterer clusterer(ExecutionSpace(), 3, zscored);
  clusterer.flush();
  EXPECT_TRUE(throws<DataError>([&] { clusterer.set_ranges({missing, 3}); }, "at least two rows"));
  clusterer.measure({missing, 3});
  clusterer.flush();
  table.give(clusterer, 0, 5000);
  expect_same(clusterer.clusters(), in_one_call(table, zscored));
}

TEST(StreamClusterer, AWrongCallTakesNoRow) {
  RawTable table = RawTable::blobs(100);
  StreamClusterer clusterer(ExecutionSpace(), 3, zscored);
  EXPECT_THROW((void)clusterer.clusters(), DataError);
  table.give(clusterer, 0, 50);
  EXPECT_THROW(clusterer.update(table.rows()), InvalidArgument);
  EXPECT_THROW(clusterer.update({table.values, 2}), InvalidArgument);
  EXPECT_THROW(clusterer.update(table.rows().slice(0, 9), {.times = table.times}), InvalidArgument);
  table.labels[70] = 1024;
  EXPECT_THROW(table.give(clusterer, 50, 100), InvalidArgument);
  EXPECT_EQ(clusterer.state().input.rows, 50);
  EXPECT_THROW(StreamClusterer(ExecutionSpace(), 0), InvalidArgument);
  EXPECT_THROW(StreamClusterer(ExecutionSpace(), 2, {.metric = MetricKind::manhattan}),
               InvalidArgument);
}

}  // namespace
}  // namespace shoal::test
