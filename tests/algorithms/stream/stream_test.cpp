// Tests what a Stream guarantees, on ordinary inputs and on awkward ones.

#include <algorithm>
#include <future>
#include <shoal/density_peaks.hpp>
#include <shoal/errors.hpp>
#include <shoal/limits.hpp>

#include "stream_support.hpp"

namespace shoal::test {
namespace {

Rows drifting_rows(int count, int dims) {
  Rows rows = gaussian_rows(count, uniform_rows(9, dims, 1), 0.03, 2);
  for (int i = 0; i < count; ++i) {
    for (double& x : rows[i]) x = std::round((x + 3.0 * i / count) * 4096) / 4096;
  }
  return rows;
}

TEST(Stream, AccountsForEveryRowAndStaysWithinItsCap) {
  const Rows rows = drifting_rows(14'003, 3);
  for (const int cap : {1, 2, 50}) {
    for (const int buffer : {7, 1000, 70'000}) {
      StreamOptions options = with_cap(cap, buffer);
      options.expire_after = 2000;
      const StreamModel model = cluster(rows, options);
      EXPECT_LE(std::ssize(model), cap);
      EXPECT_EQ(total_weight(model) + model.counts.expired, 14'003);
      EXPECT_NO_THROW(model.validate());
    }
  }
}

TEST(Stream, GivesTheSameBitsHoweverTheRowsArrive) {
  const Rows rows = drifting_rows(16'001, 13);
  const StreamModel whole = cluster(rows, with_cap(120, 1500));
  EXPECT_EQ(cluster(rows, with_cap(120, 1500)), whole);

  const auto floats = to_device<float>(rows);
  const auto columns = to_device<double, Kokkos::LayoutLeft>(rows);
  Stream stream(ExecutionSpace(), 13, with_cap(120, 1500));
  int first = 0;
  for (const int last : {1, 9999, 10'001, 11'500, 14'700, 14'700, 16'001}) {
    if (last % 2 == 0) {
      stream.update(Kokkos::subview(floats, std::pair(first, last), Kokkos::ALL));
    } else {
      stream.update(Kokkos::subview(columns, std::pair(first, last), Kokkos::ALL));
    }
    // A query sees every row so far, and changes nothing.
    EXPECT_EQ(total_weight(stream.model()), last);
    first = last;
  }
  EXPECT_EQ(stream.model(), whole);
  stream.flush();
  EXPECT_EQ(stream.model(), whole);
  EXPECT_EQ(Stream(ExecutionSpace(), whole, with_cap(120)).model(), whole);
}

TEST(Stream, KeepsItsRowsAndItsObserverWhileItsMemoryGrows) {
  const Rows rows = uniform_rows(3000, 3, 1);
  StreamOptions options = with_cap(1000);
  options.snapshots.emplace();
  Stream stream(ExecutionSpace(), 3, options);
  Stream restored(ExecutionSpace(), 3, options);
  std::int64_t placed = 0;
  stream.observe([&](const Placements& placements) { placed += placements.ids.size(); });
  for (int first = 0, last = 1; first < 3000;
       first = last, last = std::min(3000, last * 3 / 2 + 1)) {
    const Rows some(rows.begin() + first, rows.begin() + last);
    const std::vector<int> labels(some.size(), last % 5);
    restored = Stream(ExecutionSpace(), restored.state(), options);
    for (Stream* each : {&stream, &restored}) feed(*each, some, labels);
    EXPECT_EQ(total_weight(stream.model()), last);
    EXPECT_EQ(stream.window({}).points, last);
    EXPECT_EQ(restored.model(), stream.model());
  }
  EXPECT_EQ(placed, 3000);
}

TEST(Stream, GivesTheSameBitsBesideAStreamOnAnotherThread) {
  // Rows this long go through gemm, where that is built in.
  const std::array rows = {drifting_rows(14'000, 200), uniform_rows(14'000, 200, 3)};
  const auto instances = Kokkos::Experimental::partition_space(ExecutionSpace(), std::vector{1, 1});
  const auto model_of = [&](int which) {
    const auto points = to_device<float>(rows[which]);
    Stream stream(instances[which], 200, with_cap(100, 100));
    stream.update(points);
    return stream.model();
  };
  auto first = std::async(std::launch::async, model_of, 0);
  const std::array together = {model_of(1), first.get()};
  EXPECT_EQ(together[0], model_of(1));
  EXPECT_EQ(together[1], model_of(0));
}

TEST(Stream, TakesAPinnedViewThatRepeatsOneRow) {
  const Kokkos::View<double*, Kokkos::SharedHostPinnedSpace> row("row", 2);
  row(0) = 3;
  row(1) = 4;
  const Kokkos::View<double**, Kokkos::LayoutStride, Kokkos::SharedHostPinnedSpace> repeated(
      row.data(), Kokkos::LayoutStride(12'500, 0, 2, 1));
  Stream stream(ExecutionSpace(), 2, with_cap(20));
  stream.update(repeated);
  EXPECT_EQ(stream.model(), cluster(Rows(12'500, {3, 4}), with_cap(20)));
}

TEST(Stream, GivesTheSameBitsFromPinnedMemoryAndAfterARestore) {
  // The input is long enough to be prefetched in several parts, and for the search to be pruned.
  const Rows rows = gaussian_rows(70'001, uniform_rows(20, 40, 1), 0.02, 2);
  StreamOptions options = with_cap(600, 3000);
  options.snapshots = SnapshotOptions{.interval = 23'456};
  const auto points = to_device(rows);
  Stream direct(ExecutionSpace(), 40, options);
  direct.update(points);

  const Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::SharedHostPinnedSpace> pinned(
      "pinned", rows.size(), 40);
  Kokkos::deep_copy(pinned, points);
  Stream first(ExecutionSpace(), 40, options);
  first.update(Kokkos::subview(pinned, std::pair(0, 15'001), Kokkos::ALL));
  Stream second(ExecutionSpace(), first.state(), options);
  second.update(Kokkos::subview(pinned, std::pair(15'001, 15'100), Kokkos::ALL));
  second.update(Kokkos::subview(pinned, std::pair(15'100, 70'001), Kokkos::ALL));
  EXPECT_EQ(second.model(), direct.model());
}

TEST(Stream, SeedsAsManyLeftoversAsItTakesToCoverThem) {
  // At the cap, one buffer brings far more new places than a first round of seeds.
  const Rows places = shifted(uniform_rows(60, 4, 1), 100, 1000);
  const StreamModel model = cluster(
      uniform_rows(10'000, 4, 2) + gaussian_rows(3000, places, 0.1, 3), with_cap(100, 3000));
  const Rows centres = centroids(model);
  for (const Row& place : places)
    EXPECT_LT(squared_distance(place, centres[nearest_of(place, centres)]), 0.1);
}

TEST(Stream, AShiftChangesNothingBeyondRounding) {
  const Rows rows = drifting_rows(13'000, 4);
  const StreamModel near = cluster(rows, with_cap(60));
  const StreamModel far = cluster(shifted(rows, 1e8), with_cap(60));
  ASSERT_EQ(far.weight, near.weight);
  for (std::size_t n = 0; n < near.centroid.size(); ++n) {
    EXPECT_NEAR(far.centroid[n] - 1e8, near.centroid[n], 1e-6);
    EXPECT_NEAR(far.m2[n], near.m2[n], 1e-5 * near.m2[n]);
  }
  for (const double shift : {0.0, -23'000.0, 1e8}) {
    const Rows square = shifted({{0, 0}, {0, 1}, {1, 0}, {1, 1}}, shift);
    EXPECT_NEAR(cluster(square, with_cap(1)).radius(0), std::sqrt(0.5), 1e-12);
  }
}

TEST(Stream, ALateClockChangesNoDeviationOfTime) {
  const Rows rows = drifting_rows(3000, 2);
  StreamModel early{.dims = 2, .counts = {.rows = 1, .expired = 1}};
  StreamModel late{.dims = 2, .counts = {.rows = 1'000'000'000'001, .expired = 1'000'000'000'001}};
  for (StreamModel* model : {&early, &late}) {
    Stream stream(ExecutionSpace(), *model, with_cap(1, 500));
    feed(stream, rows);
    *model = stream.model();
  }
  EXPECT_NEAR(late.time_mean[0] - 1e12, early.time_mean[0], 1e-2);
  EXPECT_NEAR(late.time_m2[0], early.time_m2[0], 1e-6 * early.time_m2[0]);
  EXPECT_NEAR(early.time_m2[0], (3000.0 * 3000 - 1) * 3000 / 12, 1);
}

TEST(Stream, TakesNoRowsOneRowAndFewRows) {
  const Stream empty(ExecutionSpace(), 2);
  EXPECT_EQ(empty.model().size(), 0U);
  EXPECT_THROW(density_peaks(ExecutionSpace(), empty.micro_clusters()), DataError);
  for (const int count : {1, 2, 999}) {
    const Rows rows = uniform_rows(count, 2, 1);
    EXPECT_EQ(centroids(cluster(rows)), rows);
  }
}

TEST(Stream, EqualRowsMakeOneCluster) {
  for (const int count : {5, 25'000}) {
    const StreamModel model = cluster(Rows(count, {0.1, -7}));
    EXPECT_EQ(centroids(model), (Rows{{0.1, -7}}));
    EXPECT_EQ(model.radius(0), 0);
  }
  const Rows distinct = uniform_rows(300, 2, 1);
  EXPECT_EQ(cluster(gaussian_rows(30'000, distinct, 0, 1)).weight, std::vector<double>(300, 100));
}

TEST(Stream, ABufferWithNothingAbsorbedLosesNoRow) {
  for (const int count : {300, 5000}) {
    Stream stream(ExecutionSpace(), 2, with_cap(100, count));
    feed(stream, uniform_rows(2000, 2, 1));
    feed(stream, shifted(uniform_rows(count, 2, 2), 10, 1000));
    const StreamModel model = stream.model();
    EXPECT_EQ(model.counts.absorbed, 0);
    EXPECT_LE(model.size(), 100U);
    EXPECT_GE(model.size(), 90U);
    EXPECT_EQ(total_weight(model), 2000 + count);
  }
}

TEST(Stream, RejectsRowsThatAreNotUsable) {
  const Rows bad{{NAN, 0}, {0, -INFINITY}, {1e300, 0}};
  const StreamModel model = cluster(bad + uniform_rows(11'000, 2, 1) + bad, with_cap(20));
  EXPECT_EQ(model.counts.rejected, 6);
  EXPECT_EQ(total_weight(model), 11'000);
  for (const double x : model.centroid) EXPECT_TRUE(x > 0 && x < 1);
  EXPECT_EQ(cluster(bad).counts, (StreamCounts{.rows = 3, .rejected = 3}));
}

TEST(Stream, ExpiresIdleClustersAndNeverReusesAnId) {
  StreamOptions options = with_cap(10, 100);
  options.expire_after = 1000;
  Stream stream(ExecutionSpace(), 1, options);
  feed(stream, Rows(5000, {0}) + Rows(1, {50}));
  const std::int64_t taken = stream.model().counts.next_id;

  // After its burst, one row in 900 keeps the first cluster alive.
  for (int round = 0; round < 4; ++round) feed(stream, Rows(1, {0}) + Rows(899, {100}));
  feed(stream, {{50}});
  const StreamModel model = stream.model();
  EXPECT_EQ(centroids(model), (Rows{{0}, {100}, {50}}));
  EXPECT_EQ(model.counts.expired, 1);
  EXPECT_GE(model.id[1], taken);
  EXPECT_GT(model.id[2], model.id[1]);
}

TEST(Stream, CountsPastTwoToThe31) {
  const Rows rows = uniform_rows(10'000, 2, 1);
  const StreamModel old = aged(cluster(rows, with_cap(1)), 214'748);
  Stream stream(ExecutionSpace(), old, with_cap(1));
  feed(stream, rows);
  const StreamModel model = stream.model();
  EXPECT_EQ(model.weight, std::vector<double>{2'147'490'000});
  EXPECT_EQ(model.last_time[0], 2'147'490'000);
  EXPECT_NEAR(model.radius(0), old.radius(0), 1e-9);
}

TEST(Stream, ANewClusterGetsRoomAfterAHundredMillionRows) {
  for (const auto& [dims, cap] : {std::pair(2, 100), {2, 1000}, {34, 100}}) {
    const Rows means = uniform_rows(20, dims, 1);
    StreamOptions options = with_cap(cap, StreamOptions().buffer);
    options.snapshots.emplace();
    const StreamModel old = cluster(gaussian_rows(20'000, means, 0.02, 2), options);
    Stream stream(ExecutionSpace(), aged(old, 5000), options);

    Row place = means[0];
    place[0] = 1.7;  // 35 sigma beyond the cube
    Rows mixture{place};
    for (int n = 0; n < 99; ++n) mixture.push_back(means[n % 20]);
    const int count = 10 * options.buffer;
    feed(stream, gaussian_rows(count, mixture, 0.02, 3));

    const StreamModel model = stream.model();
    const Rows centres = centroids(model);
    std::int64_t found = 0;
    for (std::size_t j = 0; j < model.size(); ++j) {
      if (centres[j][0] > 1.5) found += model.count[j];
    }
    EXPECT_EQ(found, (count + 99) / 100) << dims << " dimensions, cap " << cap;

    const ExecutionSpace exec;
    const StreamModel recent = stream.window({.horizon = count}).clusters;
    const MacroClusters peaks = to_host(exec, density_peaks(exec, to_device(exec, recent)));
    const Rows places = centroids(recent);
    EXPECT_EQ(std::ranges::count_if(peaks.centres, [&](int i) { return places[i][0] > 1.5; }), 1);
  }
}

TEST(Stream, RefusesBadArguments) {
  const ExecutionSpace exec;
  EXPECT_THROW(Stream(exec, 0), InvalidArgument);
  EXPECT_THROW(Stream(exec, 2, with_cap(0)), InvalidArgument);
  EXPECT_THROW(Stream(exec, 2, with_cap(10, 0)), InvalidArgument);
  StreamModel model = cluster({{0, 0}, {1, 1}});
  EXPECT_THROW(Stream(exec, model, with_cap(1)), InvalidArgument);
  model.count[0] = 2;
  EXPECT_THROW(Stream(exec, model), DataError);

  Stream stream(exec, 2);
  EXPECT_THROW(feed(stream, {{1, 2, 3}}), InvalidArgument);
  EXPECT_THROW(feed(stream, {{1, 2}}, {0, 1}), InvalidArgument);
  EXPECT_THROW(feed(stream, {{1, 2}}, {max_classes}), InvalidArgument);
  EXPECT_EQ(stream.model().counts.rows, 0);
}

TEST(StreamModel, DerivesThePapersFeatureAndRelevanceStamp) {
  const ClusterFeature feature = cluster_feature(cluster({{1}, {2}, {6}}, with_cap(1)), 0);
  EXPECT_EQ(feature.n, 3);
  EXPECT_NEAR(feature.cf1x[0], 9, 1e-12);
  EXPECT_NEAR(feature.cf2x[0], 41, 1e-12);
  EXPECT_NEAR(feature.cf1t, 6, 1e-12);
  EXPECT_NEAR(feature.cf2t, 14, 1e-12);

  const StreamModel model = cluster(Rows(10'000, {0}));
  EXPECT_EQ(model.relevance_stamp(0, 100), 10'000);
  EXPECT_NEAR(model.relevance_stamp(0, 2000), 5000.5 + 1.2815516 * 2886.7513, 1e-2);
  EXPECT_EQ(model.relevance_stamp(0, 5001), 5000.5);
}

}  // namespace
}  // namespace shoal::test
