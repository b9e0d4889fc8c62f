// The incremental engine, held to the baselines' full recomputation.

#include "clever_baselines.hpp"
#include "problems.hpp"

namespace shoal::test {
namespace {

using baseline::PaperClimber;
using baseline::Version;
using detail::climb::AnyMetric;
using detail::climb::Engine;
namespace climb = detail::climb;

struct Space {
  std::string name;
  Rows places;
  AnyMetric metric;
  climb::Objects objects;
  Matrix<double> data;
};

template <class M>
Space points_space(const std::string& name, const Rows& places, const M& metric) {
  const Matrix<double> data = to_device(places);
  return {name, places, AnyMetric(metric),
          climb::objects_of(ExecutionSpace(), as_points(data), metric), data};
}

/// Not symmetric, and not a metric.
Space matrix_space(const Rows& places) {
  Rows cells;
  for (const Row& from : places) {
    cells.emplace_back();
    for (const Row& to : places) cells.back().push_back(squared_distance(from, to) + (from < to));
  }
  const Matrix<double> data = to_device(cells);
  const climb::GivenDistances given{climb::Coordinates(as_points(data))};
  return {"matrix", places, AnyMetric(given), climb::objects_of(ExecutionSpace(), given), data};
}

std::vector<Space> spaces() {
  return {points_space("euclidean", grid_rows(1500, 2, 24, 1), Euclidean{}),
          points_space("euclidean, 5-d", grid_rows(700, 5, 3, 2), Euclidean{}),
          points_space("euclidean, 11-d", grid_rows(700, 11, 2, 6), Euclidean{}),
          points_space("manhattan", grid_rows(900, 3, 9, 3), Manhattan{}),
          points_space("haversine", shifted(grid_rows(900, 2, 19, 4), -90, 10), Haversine{}),
          matrix_space(grid_rows(300, 2, 12, 5))};
}

/// A GPU's compiler may fuse a multiply-add of a reward in one kernel and not in another.
bool are_same(double a, double b) {
  return a == b || (!detail::device_is_host && std::abs(a - b) <= 1e-12 * std::abs(b));
}

/// Walks from a start, better or not, and compares the score of every neighbour on the way.
template <class F, class Reference>
void expect_exact_scores(const Space& space, F fitness, const CleverOptions& options,
                         const Reference& recompute) {
  SCOPED_TRACE(space.name);
  const ExecutionSpace exec;
  Engine<AnyMetric, F> engine(exec, space.objects, space.metric, fitness, options);
  CleverOptions only_start = options;
  only_start.max_iterations = 0;
  climb::Rows current = search(engine, only_start, {}).best().representatives;
  int rewarded = 0;
  for (int iteration = 0; iteration < 5; ++iteration) {
    const climb::Sample sample{.iteration = iteration, .count = 36};
    const climb::Batch batch = engine.selector().draw(sample);
    engine.score(batch);
    std::vector<climb::Rows> neighbours;
    for (const climb::Move& move : to_vector(exec, Vector<climb::Move>(batch.moves, batch.count))) {
      neighbours.push_back(after(move, current));
    }
    const std::vector<double> scores = to_vector(exec, Vector<double>(batch.fitness, batch.count));
    ASSERT_TRUE(std::ranges::equal(scores, recompute(current, neighbours), are_same));
    for (const double score : scores) rewarded += int{std::isfinite(score) && score != 0};
    current = after(engine.improve(sample, climb::ruled_out, {}).value().move, current);
  }
  EXPECT_GT(rewarded, 60);
}

/// Three regions leave objects without both of their nearest; forty fill more than a block.
const std::vector<CleverOptions> settings = {{.regions = 3, .neighbourhood = 4},
                                             {.initial_regions = 12, .neighbourhood = 3},
                                             {.initial_regions = 40, .neighbourhood = 8}};

template <class Make>
void expect_exact_everywhere(const Make& make, bool fixed = false) {
  for (const Space& space : spaces()) {
    for (CleverOptions options : settings) {
      if (fixed && !options.regions) options.regions = options.initial_regions;
      const auto fitness = make(values_for(space.places, 7));
      PaperClimber plain(ExecutionSpace(), Version::task_level, space.objects, space.metric,
                         fitness, options);
      expect_exact_scores(space, fitness, options,
                          [&](const auto& current, const auto& neighbours) {
                            plain.start(current);
                            return plain.evaluate(neighbours, nullptr, false);
                          });
    }
  }
}

const RewardOptions any_interest{.threshold = -1};

TEST(IncrementalScores, Purity) {
  expect_exact_everywhere([](const Rows& values) {
    std::vector<int> labels;
    for (const Row& row : values) labels.push_back(static_cast<int>(std::floor(2 * row[1] + 3)));
    return Purity(to_device_vector(labels), any_interest);
  });
}
TEST(IncrementalScores, Variance) {
  expect_exact_everywhere([](const Rows& values) {
    return Variance(to_device(first_columns(values, 1)), any_interest);
  });
}
TEST(IncrementalScores, Compactness) {
  expect_exact_everywhere([](const Rows& /*values*/) { return Compactness(); });
}
TEST(IncrementalScores, Colocation) {
  expect_exact_everywhere(
      [](const Rows& values) { return Colocation(to_device(values), any_interest); });
}
TEST(IncrementalScores, Correlation) {
  expect_exact_everywhere(
      [](const Rows& values) { return Correlation(to_device(values), any_interest); });
}
TEST(IncrementalScores, Regression) {
  expect_exact_everywhere(
      [](const Rows& values) { return Regression(to_device(values), any_interest); });
}
TEST(IncrementalScores, Medoids) {
  expect_exact_everywhere([](const Rows& /*values*/) { return Medoids(); }, true);
}

/// Single precision must hide no change: not among near ties, nor where it underflows or overflows.
TEST(IncrementalScores, AtAnyScaleInManyDimensions) {
  Rows near_ties = grid_rows(600, 7, 2, 1);
  const Rows jitter = uniform_rows(600, 7, 2);
  for (int i = 0; i < 600; ++i) near_ties[i][i % 7] += 1e-9 * jitter[i][0];
  const Rows rows = uniform_rows(600, 19, 3);
  const CleverOptions options{.regions = 12, .neighbourhood = 3};
  for (const Rows& places :
       {near_ties, shifted(rows, 1e8), shifted(rows, 0, 1e-21), shifted(rows, 0, 1e19),
        shifted(rows, 0, 1e90), rows + shifted(uniform_rows(20, 19, 4), 0, 1e7)}) {
    const Space space = points_space("euclidean", places, Euclidean{});
    PaperClimber plain(ExecutionSpace(), Version::task_level, space.objects, space.metric,
                       Medoids(), options);
    expect_exact_scores(space, Medoids(), options,
                        [&](const auto& current, const auto& neighbours) {
                          plain.start(current);
                          return plain.evaluate(neighbours, nullptr, false);
                        });
  }
}

/// It changes with every member, its place in the list and its distance.
struct Fingerprint {
  KOKKOS_FUNCTION static double reward(Members members) {
    double sum = 0;
    for (int i = 0; i < members.size; ++i) {
      sum += (i + 1.0) * (members.objects[i] + Kokkos::floor(members.distances[i]));
      members.distances[i] = -1;
    }
    return sum;
  }
};

double fingerprint_of(const Rows& places, const climb::Rows& representatives) {
  Rows centres;
  for (const std::int64_t row : representatives) centres.push_back(places[row]);
  std::vector<int> sizes(centres.size());
  double total = 0;
  for (int row = 0; row < std::ssize(places); ++row) {
    const int region = nearest_of(places[row], centres);
    total += ++sizes[region] *
             (row + std::floor(std::sqrt(squared_distance(places[row], centres[region]))));
  }
  return std::count(sizes.begin(), sizes.end(), 0) > 0 ? climb::ruled_out : total;
}

TEST(IncrementalScores, Members) {
  const Space space = points_space("euclidean", grid_rows(1500, 2, 24, 1), Euclidean{});
  for (const CleverOptions& options : settings) {
    expect_exact_scores(space, Fingerprint{}, options,
                        [&](const auto& /*current*/, const auto& neighbours) {
                          std::vector<double> scores;
                          for (const climb::Rows& rows : neighbours)
                            scores.push_back(fingerprint_of(space.places, rows));
                          return scores;
                        });
  }
}

template <class F>
void expect_one_path(const Space& space, F fitness, const CleverOptions& options) {
  SCOPED_TRACE(space.name);
  std::vector<CleverRun> visited;
  const CleverControl watch{.proceed = [&](int /*number*/, const CleverRun& run) {
    visited.push_back(run);
    return true;
  }};
  const ExecutionSpace exec;
  const CleverResult result =
      run_compiled(exec, space.objects, space.metric, fitness, options, watch);
  const std::vector<CleverRun> path = std::exchange(visited, {});
  EXPECT_GT(path.size(), 5);
  for (const Version version : {Version::loop_level, Version::incremental, Version::task_level}) {
    PaperClimber climber(exec, version, space.objects, space.metric, fitness, options);
    EXPECT_TRUE(search(climber, options, watch).runs == result.runs);
    EXPECT_TRUE(std::exchange(visited, {}) == path);
  }
}

TEST(Baselines, VisitTheEnginesSolutions) {
  for (const Space& space : spaces()) {
    const Variance variance(to_device(first_columns(values_for(space.places, 7), 1)),
                            {.threshold = 0.8});
    expect_one_path(space, variance, {.samples = 6, .resample = 4, .neighbourhood = 3, .local = 0});
    expect_one_path(space, Medoids(), {.regions = 9, .samples = 5, .resample = 3, .restarts = 2});
  }
}

TEST(Baselines, AgreeOverSeveralBatches) {
  const Space space = points_space("euclidean", uniform_rows(60, 2, 1), Euclidean{});
  expect_one_path(space, Medoids(),
                  {.regions = 20, .samples = 2100, .resample = 0, .max_iterations = 6});
}

/// The objects are 100 stretches among 2^33 rows, of which the others are on no rank.
TEST(Sampler, DrawsRowsPast32Bits) {
  const ExecutionSpace exec;
  const Rows places = uniform_rows(100'000, 2, 1);
  Space space = points_space("euclidean", places, Euclidean{});
  constexpr std::int64_t gap = (std::int64_t{1} << 33) / 100;
  std::vector<Stretch> stretches;
  for (int s = 0; s < 100; ++s) stretches.push_back({s * gap, 1000});
  space.objects.shard = climb::Shard(exec, {}, stretches, 100 * gap);
  Medoids fitness;
  Engine<AnyMetric, Medoids> engine(exec, space.objects, space.metric, fitness, {.regions = 3});
  climb::Rows rows = {5, 40 * gap, 99 * gap + 999};
  double total = engine.start(rows);
  std::int64_t highest = 0;
  for (int iteration = 0; iteration < 6; ++iteration) {
    const auto step = engine.improve({.iteration = iteration, .count = 1000}, total, {});
    if (!step) continue;
    rows = after(step->move, rows);
    total = step->fitness;
    highest = std::max(highest, step->move.added[step->move.additions - 1]);
  }
  EXPECT_GT(highest, std::int64_t{1} << 32);
  Rows centres;
  for (const std::int64_t row : rows) centres.push_back(places.at(row / gap * 1000 + row % gap));
  double distances = 0;
  for (const Row& place : places) {
    distances += std::sqrt(squared_distance(place, centres[nearest_of(place, centres)]));
  }
  EXPECT_NEAR(total, -distances, 1e-6 * distances);
  EXPECT_EQ(engine.rows_with(climb::Standing::representative), rows);
}

TEST(Moments, StayAccurateFarFromZeroAndBesideAnOutlier) {
  Rows rows;
  for (int i = 0; i < 1001; ++i) rows.push_back({1e12 + i, i == 7 ? 1e9 : 0, -0.1});
  const auto moments = climb::moments_of(ExecutionSpace(), to_device(rows), {});
  EXPECT_EQ(moments[0], (Moments{1001, 1e12, 1e12 + 1000, 1e12 + 500, 500.0 * 501 * 1001 / 3}));
  EXPECT_NEAR(moments[1].m2, 1e18 * 1000 / 1001, 1e4);
  EXPECT_EQ(moments[2], (Moments{1001, -0.1, -0.1, -0.1, 0}));
}

TEST(PackHaversine, AreTheHaversineDistances) {
  for (int step = 0; step <= 2010; ++step) {
    const double key = step * step / 1e6;
    const double expected = Haversine{}.finish(key);
    EXPECT_NEAR(distance_of(AnyMetric(Haversine{}), key), expected, 2e-15 * expected);
  }
}

TEST(Sampler, FollowsTheProbabilities) {
  const Space space = points_space("euclidean", uniform_rows(2000, 2, 1), Euclidean{});
  const ExecutionSpace exec;
  Compactness fitness;
  const CleverOptions options{
      .neighbourhood = 1, .max_iterations = 0, .insert = 0.1, .remove = 0.3, .local = 0.5};
  Engine<AnyMetric, Compactness> engine(exec, space.objects, space.metric, fitness, options);
  const climb::Rows rows = search(engine, options, {}).best().representatives;
  const std::vector<int> labels = to_vector(exec, engine.selector().labels());
  const climb::Batch batch = engine.selector().draw({.count = 2000});
  std::array<int, 4> counts{};  // inserts, deletes, replacements from elsewhere and from within
  for (const climb::Move& move : to_vector(exec, Vector<climb::Move>(batch.moves, batch.count))) {
    const bool replaces = move.additions == 1 && move.removals == 1;
    ++counts.at(replaces ? 2 + int{rows[labels[move.added[0]]] == move.removed[0]} : move.removals);
  }
  const std::array<double, 4> expected = {200, 600, 570, 630};
  for (int kind = 0; kind < 4; ++kind) EXPECT_NEAR(counts.at(kind), expected.at(kind), 70);
}

}  // namespace
}  // namespace shoal::test
