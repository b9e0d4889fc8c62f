// Tests times, the pyramid of snapshots, windows, and resuming from a stream's state.

#include <algorithm>
#include <shoal/density_peaks.hpp>

#include "stream_support.hpp"

namespace shoal::test {
namespace {

StreamOptions with_snapshots(int cap, std::optional<double> interval = {}, int level = 2) {
  StreamOptions options = with_cap(cap, 700);
  options.snapshots = {.level = level, .interval = interval};
  return options;
}

/// Returns three blobs that move by 5 from the first row to the last.
Rows moving_rows(int count, int dims = 2) {
  Rows rows = gaussian_rows(count, uniform_rows(3, dims, 1), 0.02, 2);
  for (int i = 0; i < count; ++i) rows[i][0] += 5.0 * i / count;
  return rows;
}

std::vector<double> steady_times(int count, double first, double step) {
  std::vector<double> times(count);
  for (int i = 0; i < count; ++i) times[i] = first + step * i;
  return times;
}

/// Checks that the window holds exactly the rows in its span, by their number, classes, mean and
/// variance.
void expect_exact(const Window& window, const Rows& rows, const std::vector<double>& times,
                  double tolerance = 1e-11) {
  Rows inside;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const bool after = times[i] > window.from || window.from == times.front();
    if (after && times[i] <= window.to) inside.push_back(rows[i]);
  }
  const StreamModel& model = window.clusters;
  ASSERT_EQ(total_weight(model), std::ssize(inside));
  ASSERT_EQ(window.points, std::ssize(inside));
  ASSERT_EQ(window.missing_points, 0);
  const double base = inside.front()[0];
  double sum = 0;
  double squares = 0;
  for (const Row& row : inside) {
    sum += row[0] - base;
    squares += (row[0] - base) * (row[0] - base);
  }
  for (std::size_t j = 0; j < model.size(); ++j) {
    const double offset = model.centroid[j * model.dims] - base;
    sum -= model.weight[j] * offset;
    squares -= model.m2[j * model.dims] + model.weight[j] * offset * offset;
  }
  EXPECT_NEAR(sum / double(inside.size()), 0, tolerance);
  EXPECT_NEAR(squares / double(inside.size()), 0, 10 * tolerance);
}

TEST(Pyramid, KeepsTheTicksOfItsTestVector) {
  for (const int first_call : {56, 1}) {  // within the k-means start, and after it
    Stream stream(ExecutionSpace(), 1, with_snapshots(5, 1));
    feed(stream, uniform_rows(first_call, 1, 1));
    if (first_call < 56) feed(stream, uniform_rows(56 - first_call, 1, 2));
    std::vector<double> ticks;
    for (const auto& snapshot : stream.state().history.snapshots)
      ticks.push_back(snapshot->end.tick);
    EXPECT_EQ(ticks, (std::vector<double>{16, 24, 32, 36, 40, 44, 46, 48, 50, 51, 52, 53, 54, 55}));
  }
}

TEST(Window, HoldsExactlyItsRowsWithinTheHorizonBound) {
  const int count = 23'456;
  const Rows rows = moving_rows(count);
  for (const auto& [alpha, level] : {std::pair(2, 2), {3, 1}, {2, 4}}) {
    StreamOptions options = with_snapshots(40, 100, level);
    options.snapshots->alpha = alpha;
    Stream stream(ExecutionSpace(), 2, options);
    feed(stream, rows);
    for (double horizon = 1; horizon < 2 * count; horizon = std::ceil(1.4 * horizon)) {
      const Window window = stream.window({.horizon = horizon});
      expect_exact(window, rows, steady_times(count, 1, 1));
      EXPECT_EQ(window.to, count);
      EXPECT_LE(window.from, std::max(count - horizon, 0.0));
      EXPECT_LE(count - window.from,
                std::max((1 + std::pow(alpha, 1 - level)) * horizon, horizon + 100));
      EXPECT_LE(window.clusters.size(), 40U);
    }
  }
}

TEST(Window, IsAsAccurateFarFromTheOriginAndAfterALongPast) {
  const Rows rows = shifted(uniform_rows(3000, 2, 1), 1e8);
  const StreamModel old = aged(cluster(rows, with_cap(10)), 1'000'000);
  Stream stream(ExecutionSpace(), old, with_snapshots(10, 100));
  feed(stream, rows);
  expect_exact(stream.window({.horizon = 500}), rows, steady_times(3000, 3e9 + 1, 1), 1e-7);
  EXPECT_EQ(stream.window({}).missing_points, 3'000'000'000);
}

TEST(Window, TheDefaultIntervalServesShortAndLongStreams) {
  for (const int count : {200, 5000, 150'000}) {
    const Rows rows = moving_rows(count);
    for (const bool timed : {false, true}) {
      const std::vector<double> times =
          timed ? steady_times(count, 1.7e12, 250) : steady_times(count, 1, 1);
      Stream stream(ExecutionSpace(), 2, with_snapshots(30));
      feed(stream, rows, {}, timed ? times : std::vector<double>());
      const double horizon = (times.back() - times.front()) / 20;
      const Window window = stream.window({.horizon = horizon});
      expect_exact(window, rows, times);
      EXPECT_LE(window.to - window.from, 1.7 * horizon);
      // The blobs have moved on, and the window shows only where they have been in it.
      for (const Row& centroid : centroids(window.clusters)) EXPECT_GT(centroid[0], 4.4);
    }
  }
}

TEST(Window, AStreamThatIsFlushedOftenGetsFineSnapshots) {
  Stream stream(ExecutionSpace(), 2, with_snapshots(10));
  feed(stream, uniform_rows(20'000, 2, 1), {}, steady_times(20'000, 0, 100));
  for (int n = 0; n < 50; ++n)
    feed(stream, uniform_rows(10, 2, n), {}, steady_times(10, 2e6 + 10 * n, 1));
  EXPECT_LE(stream.window({.horizon = 100}).points, 150);
}

TEST(Window, InThePastIsAnsweredOrRefusedWithTheNearest) {
  const Rows rows = moving_rows(20'000);
  Stream stream(ExecutionSpace(), 2, with_snapshots(30, 100));
  feed(stream, rows);
  const Window window = stream.window({.horizon = 6000, .at = 12'500});
  EXPECT_EQ(std::pair(window.from, window.to), std::pair(6400.0, 12'800.0));
  expect_exact(window, rows, steady_times(20'000, 1, 1));
  try {
    (void)stream.window({.horizon = 200, .at = 3000});
    FAIL() << "a window 32 times too wide was given";
  } catch (const CoarseWindowError& error) {
    EXPECT_EQ(error.nearest(), (std::vector<CoarseWindowError::Span>{{0, 6400}}));
  }
  EXPECT_THROW((void)stream.window({.horizon = 10, .at = 30'000}), DataError);
  EXPECT_THROW((void)stream.window({.horizon = -1}), InvalidArgument);
  EXPECT_THROW((void)Stream(ExecutionSpace(), 2).window({}), InvalidArgument);
}

TEST(Window, FindsABurstThatHasExpired) {
  // The times cover a day in epoch milliseconds, with a burst of rows at one instant in the
  // morning.
  constexpr double hour = 3.6e6;
  std::vector<double> times = steady_times(24'000, 1.7e12, hour / 1000);
  Rows rows = gaussian_rows(24'000, {{0, 0}}, 0.1, 1);
  const Rows burst = gaussian_rows(3000, {{9, 9}}, 0.1, 2);
  rows.insert(rows.begin() + 11'000, burst.begin(), burst.end());
  times.insert(times.begin() + 11'000, 3000, double{times[11'000]});

  StreamOptions options = with_snapshots(100);
  options.expire_after = hour;
  Stream stream(ExecutionSpace(), 2, options);
  feed(stream, rows, {}, times);
  EXPECT_GE(stream.model().counts.expired, 3000);
  for (const Row& centroid : centroids(stream.model())) EXPECT_LT(centroid[0], 1);

  const Window day = stream.window({.horizon = 24 * hour});
  expect_exact(day, rows, times);
  const ExecutionSpace exec;
  EXPECT_EQ(density_peaks(exec, to_device(exec, day.clusters)).centres.size(), 2U);
  expect_exact(stream.window({.horizon = 4 * hour}), rows, times);
}

TEST(Window, CountsWhatThereIsNoRoomForAsMissing) {
  Rows rows;
  for (int i = 0; i < 6000; ++i) rows.push_back({1.0 * i * i});
  StreamOptions options = with_snapshots(200, 100);
  options.expire_after = 10;
  Stream stream(ExecutionSpace(), 1, options);
  feed(stream, Rows(50, {-1e9}));
  feed(stream, rows);
  const Window all = stream.window({});
  EXPECT_GT(all.missing_points, 0);
  EXPECT_EQ(all.points + all.missing_points, 6050);
  EXPECT_LE(all.clusters.size(), 2048U + 200U);
  EXPECT_EQ(all.clusters.weight.front(), 50);
}

TEST(StreamTimes, AShiftOfTimeChangesNothing) {
  const Rows rows = moving_rows(14'000);
  std::vector<Window> windows;
  for (const double first : {0.0, 1e12}) {
    StreamOptions options = with_snapshots(30);
    options.expire_after = 9000;
    Stream stream(ExecutionSpace(), 2, options);
    feed(stream, rows, {}, steady_times(14'000, first, 7));
    windows.push_back(stream.window({.horizon = 30'000}));
  }
  EXPECT_EQ(windows[1].from - 1e12, windows[0].from);
  EXPECT_EQ(windows[1].clusters.centroid, windows[0].clusters.centroid);
  EXPECT_EQ(shifted({windows[1].clusters.last_time}, -1e12)[0], windows[0].clusters.last_time);
}

TEST(StreamTimes, TakesEqualAndLateTimesButNoBadOnes) {
  Stream stream(ExecutionSpace(), 1, with_snapshots(1));
  feed(stream, Rows(3, {0}), {}, {-5, -5, -5});
  EXPECT_EQ(stream.window({.horizon = 1}).points, 3);
  feed(stream, Rows(3, {0}), {}, {10, 8, 9});
  const StreamModel model = stream.model();
  EXPECT_EQ(model.clock, (StreamClock{true, -5, 10}));
  EXPECT_EQ(model.last_time[0], 10);
  EXPECT_NEAR(model.time_mean[0], 2, 1e-12);
  EXPECT_NEAR(model.time_m2[0], 296, 1e-10);
  EXPECT_EQ(stream.window({.horizon = 3}).points, 3);
  EXPECT_THROW(feed(stream, {{0}}, {}, {NAN}), DataError);
  EXPECT_THROW(feed(stream, {{0}}), InvalidArgument);
  EXPECT_EQ(stream.model(), model);
}

TEST(StreamState, ARestoredStreamGoesOnBitForBit) {
  const int count = 19'000;
  const auto points = to_device(moving_rows(count, 11));
  const auto times = to_device_vector(steady_times(count, 3, 0.1));
  std::vector<int> classes(count);
  for (int i = 0; i < count; ++i) classes[i] = i % 3 + i / 6000;
  const auto labels = to_device_vector(classes);
  StreamOptions options = with_snapshots(70);
  options.expire_after = 150;

  Stream whole(ExecutionSpace(), 11, options);
  whole.update(points, labels, times);
  Stream broken(ExecutionSpace(), 11, options);
  for (int first = 0; first < count; first += 950) {
    const std::pair part(first, first + 950);
    broken = Stream(ExecutionSpace(), broken.state(), options);
    broken.update(Kokkos::subview(points, part, Kokkos::ALL), Kokkos::subview(labels, part),
                  Kokkos::subview(times, part));
  }
  EXPECT_EQ(broken.model(), whole.model());
  const Window window = whole.window({.horizon = 1000});
  EXPECT_EQ(broken.window({.horizon = 1000}).clusters, window.clusters);
  const auto& counts = window.clusters.class_counts;
  EXPECT_EQ(std::accumulate(counts.begin(), counts.end(), std::int64_t{0}), window.points);

  StreamState damaged = whole.state();
  damaged.history.heirs.front() = 70;
  EXPECT_THROW(Stream(ExecutionSpace(), damaged, options), DataError);
}

TEST(StreamObserver, SeesWhereEachRowWent) {
  Stream stream(ExecutionSpace(), 1, with_cap(10));
  std::vector<std::int64_t> ids;
  std::vector<std::uint8_t> absorbed;
  stream.observe([&](const Placements& placed) {
    EXPECT_EQ(placed.first_row, std::ssize(ids));
    for (const auto id : to_vector(ExecutionSpace(), placed.ids)) ids.push_back(id);
    for (const auto flag : to_vector(ExecutionSpace(), placed.absorbed)) absorbed.push_back(flag);
  });
  feed(stream, {{0}, {5}});
  feed(stream, {{5}, {NAN}, {70}, {0}});
  EXPECT_EQ(ids, (std::vector<std::int64_t>{0, 1, 1, -1, 2, 0}));
  EXPECT_EQ(absorbed, (std::vector<std::uint8_t>{1, 1, 1, 0, 0, 1}));
}

}  // namespace
}  // namespace shoal::test
