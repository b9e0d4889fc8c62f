// CLEVER on several ranks, held to the same search on one.

#include "problems.hpp"
#include "world.hpp"

namespace shoal::test {
namespace {

using testing::IsSubstring;

/// The rank of each row.
using Dealing = std::function<int(std::int64_t)>;

/// Unevenly, in the order of the ranks.
int by_squares(std::int64_t row) {
  return static_cast<int>(row * row * world().size() / 1500 / 1500);
}
int all_on_the_last(std::int64_t /*row*/) { return world().size() - 1; }
int in_turns(std::int64_t row) { return static_cast<int>(row * row / 5000 % world().size()); }

template <class T>
std::vector<T> own(const std::vector<T>& all, const Dealing& dealing) {
  std::vector<T> part;
  for (std::int64_t row = 0; row < std::ssize(all); ++row) {
    if (dealing(row) == world().rank()) part.push_back(all[row]);
  }
  return part;
}

Matrix<double> own_on_device(const Rows& rows, const Dealing& dealing) {
  const Rows part = own(rows, dealing);
  return part.empty() ? Matrix<double>("none", 0, rows.front().size()) : to_device(part);
}

CleverControl sharded(bool takes_turns = false) {
  CleverControl control{.ranks = {world()}};
  for (std::int64_t row = 0; takes_turns && row < 1500; ++row) {
    if (in_turns(row) == world().rank()) control.ranks.rows.push_back({row, 1});
  }
  return control;
}

/// make(part) gives the fitness, where part(rows) puts a rank's share of them on the device.
template <class M, class Make>
void expect_one_ranks_result(const Rows& places, const M& metric, const CleverOptions& options,
                             const Make& make) {
  const ExecutionSpace exec;
  const Dealing whole = [](std::int64_t /*row*/) { return world().rank(); };
  const CleverResult alone = clever(exec, to_device(places), metric, make(whole), options);
  EXPECT_GT(alone.iterations(), 3);
  for (const auto dealing : {by_squares, all_on_the_last, in_turns}) {
    const CleverResult result = clever(exec, own_on_device(places, dealing), metric, make(dealing),
                                       options, sharded(dealing == in_turns));
    EXPECT_TRUE(result.runs == alone.runs);
    EXPECT_TRUE(result.regions == alone.regions);
    EXPECT_EQ(labels_of(result), own(labels_of(alone), dealing));
  }
}

const CleverOptions brief{.samples = 20, .resample = 2, .neighbourhood = 3, .max_iterations = 12};

TEST(ShardedClever, GivesOneRanksResultForEachFitness) {
  const Rows places = grid_rows(1500, 2, 30, 1);
  const Rows values = values_for(places, 2);
  std::vector<int> labels;
  for (const Row& row : values) labels.push_back(static_cast<int>(std::floor(row[1] + 2)));
  const auto check = [&](const auto& make) {
    expect_one_ranks_result(places, Euclidean{}, brief, make);
  };
  check([&](const Dealing& dealing) {
    return Purity(to_device_vector(own(labels, dealing)), {.threshold = 0.3});
  });
  check([&](const Dealing& dealing) {
    return Variance(own_on_device(first_columns(values, 1), dealing));
  });
  check([&](const Dealing& dealing) { return Colocation(own_on_device(values, dealing)); });
  check([&](const Dealing& dealing) { return Correlation(own_on_device(values, dealing)); });
  check([&](const Dealing& dealing) { return Regression(own_on_device(values, dealing)); });
}

TEST(ShardedClever, GivesOneRanksResultForEachMetricAndForDuplicates) {
  const auto compact = [](const Dealing& /*dealing*/) { return Compactness(); };
  expect_one_ranks_result(uniform_rows(1500, 9, 1), Euclidean{}, brief, compact);
  expect_one_ranks_result(shifted(uniform_rows(1500, 2, 2), -80, 160), Haversine{}, brief, compact);
  expect_one_ranks_result(
      Rows(1400, Row{3, 3}) + grid_rows(100, 2, 9, 3), Manhattan{},
      {.regions = 25, .samples = 10, .resample = 2, .restarts = 3, .race = true},
      [](const Dealing& /*dealing*/) { return Medoids(); });
}

TEST(ShardedClever, StopsWhenOneRankAsksAndResumesOnOtherShards) {
  const ExecutionSpace exec;
  const Rows places = uniform_rows(1500, 2, 1);
  CleverControl first = sharded();
  first.proceed = [](int /*number*/, const CleverRun& run) {
    return world().rank() < world().size() - 1 || run.iterations() < 4;
  };
  const CleverResult stopped =
      clever(exec, own_on_device(places, by_squares), Euclidean{}, Compactness(), brief, first);
  EXPECT_TRUE(stopped.interrupted);
  EXPECT_EQ(stopped.iterations(), 4);
  CleverControl second = sharded(true);
  second.resume = stopped.runs;
  EXPECT_TRUE(
      clever(exec, own_on_device(places, in_turns), Euclidean{}, Compactness(), brief, second)
          .runs == clever(exec, to_device(places), Euclidean{}, Compactness(), brief).runs);
}

TEST(ShardedClever, SendsNoMoreForMoreObjects) {
  const auto bytes = [](int objects) {
    const std::int64_t before = world().bytes_sent();
    clever(ExecutionSpace(), to_device(uniform_rows(objects, 2, world().rank())), Euclidean{},
           Medoids(), {.regions = 8, .samples = 30, .resample = 0, .max_iterations = 3}, sharded());
    return world().bytes_sent() - before;
  };
  EXPECT_EQ(bytes(20'000), bytes(1'000));
}

/// It is not the same on all ranks.
struct Partisan {
  double bound;
  double factor;

  [[nodiscard]] std::vector<double> prepare(const FitnessData& /*data*/) const { return {bound}; }
  KOKKOS_FUNCTION static void statistics(std::int64_t /*object*/, Terms terms) { terms.add(0, 1); }
  [[nodiscard]] KOKKOS_FUNCTION double reward(Sums sums) const { return sums[0] * factor; }
};

TEST(ShardedClever, FailsOnAllRanksIfOneIsAtFault) {
  const bool last = world().rank() == world().size() - 1;
  const Rows places = uniform_rows(30, 2, world().rank());
  const auto refusal = [](const Rows& rows, auto fitness, const CleverControl& control) {
    return message_of<Error>(
        [&] { clever(ExecutionSpace(), to_device(rows), Euclidean{}, fitness, brief, control); });
  };
  EXPECT_PRED_FORMAT2(IsSubstring, "index 30 holds a NaN",
                      refusal(places + Rows{{0, last ? NAN : 0}}, Compactness(), sharded()));
  const auto values = to_device(uniform_rows(last ? 29 : 30, 1, 1));
  EXPECT_PRED_FORMAT2(IsSubstring, "29 entries", refusal(places, Variance(values), sharded()));
  CleverControl overlapping = sharded();
  overlapping.ranks.rows = {{30 * world().rank() - int{last}, 30}};
  EXPECT_PRED_FORMAT2(IsSubstring, "every row", refusal(places, Compactness(), overlapping));
  if (world().alone()) return;
  EXPECT_PRED_FORMAT2(IsSubstring, "same bounds",
                      refusal(places, Partisan{1.0 + last, 1}, sharded()));
  EXPECT_PRED_FORMAT2(IsSubstring, "disagree", refusal(places, Partisan{1, 1.0 + last}, sharded()));
  EXPECT_PRED_FORMAT2(IsSubstring, "coordinates",
                      refusal(uniform_rows(30, 2 + int{last}, 1), Compactness(), sharded()));
}

TEST(SpreadRuns, GiveOneRanksResult) {
  const ExecutionSpace exec;
  const Rows places = uniform_rows(200, 2, 1);
  Rows cells;
  for (const Row& from : places) {
    cells.emplace_back();
    for (const Row& to : places) cells.back().push_back(squared_distance(from, to));
  }
  const DistanceMatrix matrix{to_device(cells)};
  for (const int restarts : {1, 7}) {
    for (const bool race : {false, true}) {
      const CleverOptions options{.regions = 15, .samples = 6, .restarts = restarts, .race = race};
      const CleverResult alone = clever(exec, matrix, Medoids(), options);
      std::int64_t iterations = 0;
      const CleverControl control{
          .proceed = [&](int, const CleverRun&) { return ++iterations > 0; },
          .ranks = {world(), Spread::runs}};
      const CleverResult result = clever(exec, matrix, Medoids(), options, control);
      EXPECT_TRUE(result.runs == alone.runs);
      EXPECT_TRUE(result.regions == alone.regions);
      EXPECT_EQ(labels_of(result), labels_of(alone));
      EXPECT_EQ(world().sum_of(iterations), alone.iterations());
      EXPECT_EQ(iterations > 0, world().rank() < restarts);
    }
  }
  if (world().alone()) return;
  EXPECT_THROW(clever(exec, matrix, Medoids(), {.regions = 2}, sharded()), InvalidArgument);
}

}  // namespace
}  // namespace shoal::test
