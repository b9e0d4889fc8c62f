// CLEVER through its public interface.

#include <set>

#include "problems.hpp"

namespace shoal::test {
namespace {

using testing::IsSubstring;

CleverResult medoids(const Rows& rows, const CleverOptions& options,
                     const CleverControl& control = {}) {
  return clever(ExecutionSpace(), to_device(rows), Euclidean{}, Medoids(), options, control);
}

CleverResult compact(const Rows& rows, const CleverOptions& options = {}) {
  return clever(ExecutionSpace(), to_device(rows), Euclidean{}, Compactness(), options);
}

TEST(Clever, DuplicatesLeaveNoRegionEmpty) {
  Rows rows = grid_rows(60, 2, 4, 1) + Rows(500, Row{1, 1});
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const CleverResult fixed = medoids(
        rows, {.regions = 9, .samples = 8, .resample = 1, .neighbourhood = 4, .seed = seed});
    EXPECT_EQ(fixed.regions.size(), 9);
    expect_partition(fixed, rows);
    expect_partition(compact(rows, {.samples = 8, .resample = 1, .neighbourhood = 4, .seed = seed}),
                     rows);
  }
}

TEST(Clever, EndsAtTheExtremesOfKAndN) {
  const Rows line = {{0}, {1}, {2}, {3}, {9}};
  EXPECT_EQ(medoids(line, {.regions = 1}).regions.at(0).representative, 2);
  EXPECT_EQ(medoids(line, {.regions = 1}).fitness(), -11);
  EXPECT_EQ(labels_of(medoids(line, {.regions = 5})), (std::vector{0, 1, 2, 3, 4}));
  EXPECT_EQ(labels_of(compact({{7, 7}})), std::vector{0});
  EXPECT_EQ(compact(Rows(300, Row{7, 7})).regions.size(), 1);
  EXPECT_PRED_FORMAT2(IsSubstring, "6 regions need as many distinct objects, and there are 5",
                      message_of<DataError>([&] { medoids(line + line, {.regions = 6}); }));
}

TEST(Clever, RestartsDifferAndRepeat) {
  const Rows rows = uniform_rows(400, 2, 1);
  const CleverOptions options{.regions = 12, .samples = 10, .resample = 2, .restarts = 5};
  const CleverResult result = medoids(rows, options);
  std::set<std::vector<std::int64_t>> ends;
  for (const CleverRun& run : result.runs) {
    ends.insert(run.representatives);
    EXPECT_LE(run.fitness(), result.fitness());
    EXPECT_TRUE(std::ranges::is_sorted(run.history));
  }
  EXPECT_EQ(ends.size(), 5);
  EXPECT_TRUE(medoids(rows, options).runs == result.runs);
  expect_partition(result, rows);
}

TEST(Clever, ARaceContinuesTheBetterHalf) {
  const Rows rows = uniform_rows(900, 3, 1);
  CleverOptions options{.regions = 30, .samples = 10, .restarts = 4};
  const std::vector<CleverRun> alone = medoids(rows, options).runs;
  options.race = true;
  const CleverResult race = medoids(rows, options);
  std::multiset<std::int64_t> lengths;
  for (int r = 0; r < 4; ++r) {
    const CleverRun& run = race.runs[r];
    lengths.insert(run.iterations());
    EXPECT_EQ(run.fitness(), alone[r].history.at(run.iterations()));
    EXPECT_LE(run.fitness(), race.best().history.at(run.iterations()));
  }
  EXPECT_EQ(lengths, (std::multiset<std::int64_t>{10, 10, 20, alone[race.best_run].iterations()}));
}

TEST(Clever, ResumingGivesTheUninterruptedResult) {
  const Rows rows = uniform_rows(500, 2, 2);
  for (const bool race : {false, true}) {
    const CleverOptions options{
        .regions = 20, .samples = 10, .resample = 3, .restarts = 5, .race = race};
    int calls = 0;
    CleverControl control{.proceed = [&](int, const CleverRun&) { return ++calls % 7 != 0; }};
    CleverResult result;
    do {
      result = medoids(rows, options, control);
      expect_partition(result, rows);
      control.resume = result.runs;
    } while (result.interrupted);
    EXPECT_GT(calls, 50);
    EXPECT_TRUE(result.runs == medoids(rows, options).runs);
    EXPECT_THROW(medoids(uniform_rows(500, 2, 3), options, control), DataError);
    EXPECT_THROW(medoids(uniform_rows(30, 2, 3), options, control), DataError);
  }
}

TEST(Clever, StoppingWithinAnIterationOrResumingAnyCheckpointChangesNothing) {
  const Rows rows = uniform_rows(200, 2, 2);
  const CleverOptions options{.regions = 4, .samples = 2500, .resample = 2, .restarts = 2};
  std::vector<std::vector<CleverRun>> saved;
  const auto save = [&](const std::vector<CleverRun>& runs) { saved.push_back(runs); };
  const CleverResult whole = medoids(rows, options, {.checkpoints = {[] { return true; }, save}});
  EXPECT_TRUE(whole.runs == medoids(rows, options).runs);
  ASSERT_GT(std::ssize(saved), whole.iterations());
  for (const auto& runs : saved) {
    EXPECT_TRUE(medoids(rows, options, {.resume = runs}).runs == whole.runs);
  }

  for (int stop = 1; stop <= std::ssize(saved) - whole.iterations(); ++stop) {
    int calls = 0;
    const CleverResult cut = medoids(rows, options, {.must_stop = [&] { return ++calls == stop; }});
    EXPECT_TRUE(cut.interrupted);
    expect_partition(cut, rows);
    EXPECT_TRUE(medoids(rows, options, {.resume = cut.runs}).runs == whole.runs);
  }
}

TEST(Clever, AShiftPrecisionOrLayoutChangesNothing) {
  const Rows rows = uniform_rows(3000, 3, 1);
  const CleverOptions options{.samples = 20, .max_iterations = 30};
  const CleverResult result = compact(rows, options);
  EXPECT_TRUE(compact(shifted(rows, 1e8), options).regions == result.regions);
  const auto floats = to_device<float, Kokkos::LayoutLeft>(rows);
  EXPECT_TRUE(clever(ExecutionSpace(), floats, Euclidean{}, Compactness(), options).regions ==
              result.regions);
}

TEST(Clever, TakesManyDimensions) {
  const Rows rows = uniform_rows(400, 70, 1);
  expect_partition(medoids(rows, {.regions = 7, .samples = 20, .max_iterations = 10}), rows);
}

TEST(Clever, AssignsAsItLabels) {
  const Rows rows = grid_rows(2000, 2, 20, 1);
  const CleverResult result = medoids(rows, {.regions = 37, .max_iterations = 5});
  Rows centres;
  for (const Region& region : result.regions) centres.push_back(rows[region.representative]);
  const ExecutionSpace exec;
  EXPECT_EQ(to_vector(exec, assign_regions(exec, to_device(rows), to_device(centres), Euclidean{})),
            labels_of(result));
}

TEST(Clever, PlacesAcrossTheDateLineAndAtAPoleAreNear) {
  const Rows places = {{0, 179.9}, {0, -179.9}, {0.1, 180}, {89.9, 0}, {89.9, 180}, {90, 77}};
  const CleverResult result =
      clever(ExecutionSpace(), to_device(places), Haversine{}, Medoids(), {.regions = 2});
  EXPECT_EQ(labels_of(result), (std::vector{0, 0, 0, 1, 1, 1}));
  EXPECT_NEAR(result.fitness(), -11.1195 * (2 + 2 * std::sqrt(2)), 0.01);
}

TEST(Clever, NamesTheCellOfABadMatrix) {
  const auto refusal = [](const Rows& cells) {
    return message_of<DataError>([&] {
      clever(ExecutionSpace(), DistanceMatrix{to_device(cells)}, Medoids(), {.regions = 1});
    });
  };
  EXPECT_PRED_FORMAT2(IsSubstring, "row 2, column 1", refusal({{0, 1}, {-1, 0}}));
  EXPECT_PRED_FORMAT2(IsSubstring, "row 1, column 2", refusal({{0, NAN}, {-1, 0}}));
  EXPECT_PRED_FORMAT2(IsSubstring, "row 2, column 2", refusal({{0, 1}, {1, 3}}));
  EXPECT_PRED_FORMAT2(IsSubstring, "row 3, column 3", refusal({{0, 1, 2}, {1, 0, 2}}));
}

TEST(Clever, RefusesBadCalls) {
  const Rows rows = uniform_rows(20, 2, 1);
  EXPECT_THROW(medoids(rows, {}), InvalidArgument);
  EXPECT_THROW(compact(rows, {.samples = 0}), InvalidArgument);
  EXPECT_THROW(compact(rows, {.neighbourhood = 9}), InvalidArgument);
  EXPECT_THROW(compact(rows + Rows{{0, NAN}}), DataError);
  const auto run = [&](auto fitness) {
    clever(ExecutionSpace(), to_device(rows), Euclidean{}, fitness);
  };
  EXPECT_THROW(run(Variance(to_device(rows))), InvalidArgument);
  EXPECT_THROW(run(Correlation(to_device(rows + rows))), InvalidArgument);
  EXPECT_THROW(run(Variance(to_device(Rows(20, Row{INFINITY})))), DataError);
}

struct Faulty {
  double term;
  double factor;

  static std::vector<double> prepare(const FitnessData& /*data*/) { return {1}; }
  KOKKOS_FUNCTION void statistics(std::int64_t /*object*/, Terms terms) const {
    terms.add(0, term);
  }
  [[nodiscard]] KOKKOS_FUNCTION double reward(Sums sums) const { return sums[0] * factor; }
};

TEST(Clever, ReportsAFitnessThatBreaksItsContract) {
  const auto run = [](Faulty fitness) {
    return clever(ExecutionSpace(), to_device(uniform_rows(20, 2, 1)), Euclidean{}, fitness);
  };
  EXPECT_EQ(run({-1, 2}).fitness(), -40);
  EXPECT_PRED_FORMAT2(IsSubstring, "past the bound", message_of<DataError>([&] { run({5, 1}); }));
  EXPECT_PRED_FORMAT2(IsSubstring, "past the bound", message_of<DataError>([&] { run({NAN, 1}); }));
  EXPECT_PRED_FORMAT2(IsSubstring, "not finite", message_of<DataError>([&] {
                        run({1, -INFINITY});
                      }));
}

TEST(Fitnesses, ConstantValuesGiveZeroAndNoNaN) {
  const auto places = to_device(uniform_rows(200, 2, 1));
  const auto check = [&](auto fitness) {
    const CleverResult result =
        clever(ExecutionSpace(), places, Euclidean{}, fitness, {.initial_regions = 4});
    EXPECT_EQ(result.fitness(), 0);
    for (const Region& region : result.regions) {
      for (const double value : region.statistics) EXPECT_TRUE(std::isfinite(value));
    }
  };
  const auto values = to_device(Rows(200, Row{0.1, 1e8 + 0.3}));
  check(Variance(to_device(Rows(200, Row{0.1}))));
  check(Colocation(values));
  check(Correlation(values));
  check(Regression(values));
}

TEST(Fitnesses, RegressionFindsTwoLawsDespiteARepeatedPredictor) {
  const Rows places = gaussian_rows(600, {{0, 0}, {1, 1}}, 0.05, 1);
  Rows values = shifted(uniform_rows(600, 4, 2), 1e8);
  for (int i = 0; i < 600; ++i) {
    Row& v = values[i];
    v[2] = v[3];
    v[0] = (i % 2 == 0 ? 2 : -3) * (v[1] - 1e8) + 5 * (v[3] - 1e8);
  }
  const CleverResult result =
      clever(ExecutionSpace(), to_device(places), Euclidean{}, Regression(to_device(values)));
  ASSERT_EQ(result.regions.size(), 2);
  for (const Region& region : result.regions) {
    const double slope = region.representative % 2 == 0 ? 2 : -3;
    const Row expected = {1, -(slope + 5) * 1e8, slope, 0, 5};
    for (int s = 0; s < 5; ++s)
      EXPECT_NEAR(region.statistics.at(s), expected[s], 1e-6 * std::abs(expected[s]));
  }
}

}  // namespace
}  // namespace shoal::test
