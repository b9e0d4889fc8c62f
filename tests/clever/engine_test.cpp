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
          points_space("manhattan", grid_rows(900, 3, 9, 3), Manhattan{}),
          points_space("haversine", shifted(grid_rows(900, 2, 19, 4), -90, 10), Haversine{}),
          matrix_space(grid_rows(300, 2, 12, 5))};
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
    const climb::Batch batch = engine.board().draw(sample);
    engine.score(batch);
    std::vector<climb::Rows> neighbours;
    for (const climb::Move& move : to_vector(exec, Vector<climb::Move>(batch.moves, batch.count))) {
      neighbours.push_back(after(move, current));
    }
    const std::vector<double> scores = to_vector(exec, Vector<double>(batch.fitness, batch.count));
    ASSERT_EQ(scores, recompute(current, neighbours));
    for (const double score : scores) rewarded += int{std::isfinite(score) && score != 0};
    current = after(engine.improve(sample, climb::ruled_out).value().move, current);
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

TEST(Sampler, FollowsTheProbabilities) {
  const Space space = points_space("euclidean", uniform_rows(2000, 2, 1), Euclidean{});
  const ExecutionSpace exec;
  Compactness fitness;
  const CleverOptions options{
      .neighbourhood = 1, .max_iterations = 0, .insert = 0.1, .remove = 0.3, .local = 0.5};
  Engine<AnyMetric, Compactness> engine(exec, space.objects, space.metric, fitness, options);
  const climb::Rows rows = search(engine, options, {}).best().representatives;
  const std::vector<int> labels = to_vector(exec, engine.board().labels());
  const climb::Batch batch = engine.board().draw({.count = 2000});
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
