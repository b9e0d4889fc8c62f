// Tests each kernel of the online phase against a plain serial reference in double.

#include <algorithm>

#include "stream/merger.hpp"
#include "stream_support.hpp"

namespace shoal::test {
namespace {

/// Checks a micro-cluster's statistics against a two-pass computation over its members. A row's
/// time is its 1-based position.
void expect_statistics(const StreamModel& model, std::size_t cluster, const Rows& rows,
                       const std::vector<int>& members) {
  ASSERT_EQ(model.count[cluster], std::ssize(members));
  const auto moments = [&](auto value) {
    double mean = 0;
    double m2 = 0;
    for (const int i : members) mean += value(i) / static_cast<double>(members.size());
    for (const int i : members) m2 += (value(i) - mean) * (value(i) - mean);
    return std::pair(mean, m2);
  };
  for (int k = 0; k < model.dims; ++k) {
    const auto [mean, m2] = moments([&](int i) { return rows[i][k]; });
    ASSERT_NEAR(model.centroid[cluster * model.dims + k], mean, 1e-12);
    ASSERT_NEAR(model.m2[cluster * model.dims + k], m2, 1e-10);
  }
  const auto [mean, m2] = moments([](int i) { return i + 1.0; });
  ASSERT_NEAR(model.time_mean[cluster], mean, 1e-9);
  ASSERT_NEAR(model.time_m2[cluster], m2, 1e-5);
  ASSERT_EQ(model.last_time[cluster], members.back() + 1);
}

/// When each row has a class of its own, the class counts tell which cluster holds it.
std::vector<int> members_of(const StreamModel& model, std::size_t cluster) {
  std::vector<int> members;
  for (int row = 0; row < model.classes; ++row) {
    members.insert(members.end(), model.class_counts[cluster * model.classes + row], row);
  }
  return members;
}

void feed_traced(Stream& stream, const Rows& rows, int first, int count) {
  std::vector<int> labels(count);
  std::iota(labels.begin(), labels.end(), first);
  feed(stream, Rows(rows.begin() + first, rows.begin() + first + count), labels);
}

TEST(StreamKernels, StatisticsAreThoseOfTheMembers) {
  for (const int dims : {1, 3, 35, 201}) {
    // A k-means start is followed by a buffer with few leftovers, or with too many to seed each.
    for (const auto& [start, buffer] : {std::pair(701, 53), {90, 931}}) {
      const Rows rows =
          uniform_rows(start, dims, 1) + shifted(uniform_rows(1021 - start, dims, 2), 0.9, 3);
      Stream stream(ExecutionSpace(), dims, with_cap(37, buffer));
      feed_traced(stream, rows, 0, start);
      feed_traced(stream, rows, start, 1021 - start);
      const StreamModel model = stream.model();
      EXPECT_LE(model.size(), 37U);
      EXPECT_EQ(total_weight(model), 1021);
      for (std::size_t j = 0; j < model.size(); ++j) {
        expect_statistics(model, j, rows, members_of(model, j));
      }
    }
  }
}

TEST(StreamKernels, ARowJoinsItsNearestClusterOrStartsItsOwn) {
  const int dims = 5;
  const Rows rows = uniform_rows(700, dims, 1) + shifted(uniform_rows(301, dims, 2), 0.1);
  Stream first(ExecutionSpace(), dims, with_cap(41));
  feed_traced(first, rows, 0, 700);
  const StreamModel before = first.model();

  StreamOptions roomy = with_cap(500);
  roomy.merging_factor = 0;
  roomy.expanding_factor = 1.1;
  Stream stream(ExecutionSpace(), before, roomy);
  feed_traced(stream, rows, 700, 301);
  const StreamModel after = stream.model();

  const double pooled = std::accumulate(before.m2.begin(), before.m2.end(), 0.0) / 700;
  std::vector<std::vector<int>> expected;
  for (std::size_t j = 0; j < before.size(); ++j) expected.push_back(members_of(before, j));
  const Rows centres = centroids(before);
  for (int i = 700; i < 1001; ++i) {
    const int j = nearest_of(rows[i], centres);
    const auto n = before.weight[j];
    const double variance = std::pow(before.radius(j), 2) * n / std::max(n - 1, 1.0);
    if (squared_distance(rows[i], centres[j]) <= 1.1 * 1.1 * std::max(variance, pooled)) {
      expected[j].push_back(i);
    } else {
      expected.push_back({i});
    }
  }
  ASSERT_EQ(after.size(), expected.size());
  EXPECT_GT(after.counts.absorbed, 30);
  EXPECT_EQ(after.counts.absorbed, 301 - std::ssize(expected) + std::ssize(before));
  for (std::size_t j = 0; j < after.size(); ++j) expect_statistics(after, j, rows, expected[j]);
}

/// Returns the reference cost of a merge. It follows the paper's eq. 9, with the radius of eq. 6,
/// for adjacent clusters, and is Ward's cost otherwise.
double merge_cost(const StreamModel& model, const Rows& centres, std::size_t i, std::size_t j,
                  double t) {
  double margin = 0;
  for (const std::size_t c : {i, j}) {
    for (int k = 0; k < model.dims; ++k) {
      margin += t * std::sqrt(model.m2[c * model.dims + k] / model.weight[c]) / model.dims;
    }
  }
  const double squared = squared_distance(centres[i], centres[j]);
  if (squared <= margin * margin) return squared - margin * margin;
  return squared / (1 / model.weight[i] + 1 / model.weight[j]);
}

int partner_of(const StreamModel& model, const Rows& centres, std::size_t i, double t) {
  int partner = -1;
  double least = INFINITY;
  for (std::size_t j = 0; j < model.size(); ++j) {
    if (std::pair(model.weight[j], i) <= std::pair(model.weight[i], j)) continue;
    if (const double cost = merge_cost(model, centres, i, j, t); cost < least) {
      least = cost;
      partner = static_cast<int>(j);
    }
  }
  return partner;
}

TEST(StreamKernels, APartnerIsTheCheapestHeavierCluster) {
  const ExecutionSpace exec;
  for (const auto& [dims, t] : {std::pair(2, 0.5), {2, 2.0}, {11, 2.0}}) {
    const StreamModel model = cluster(uniform_rows(2000, dims, 1), with_cap(211));
    detail::ClusterStorage storage(exec, 211, dims);
    storage.load(model, {}, {});
    const detail::Partners partners(exec, 211, dims, t);
    partners.update(storage);
    const Rows centres = centroids(model);
    const std::vector<detail::ClusterHeader> headers = storage.headers();
    for (std::size_t i = 0; i < model.size(); ++i)
      ASSERT_EQ(headers[i].partner, partner_of(model, centres, i, t));
  }
}

TEST(StreamKernels, AmongManyClustersAlmostEveryPartnerIsTheCheapest) {
  const ExecutionSpace exec;
  const StreamModel model = cluster(uniform_rows(30'000, 2, 1), with_cap(5000));
  ASSERT_GE(std::ssize(model), detail::Districts::least_divided);
  EXPECT_EQ(total_weight(model), 30'000);
  detail::ClusterStorage storage(exec, 5000, 2);
  storage.load(model, {}, {});
  const detail::Partners partners(exec, 5000, 2, 0.5);
  partners.update(storage);

  const Rows centres = centroids(model);
  const std::vector<detail::ClusterHeader> headers = storage.headers();
  int cheapest = 0;
  for (std::size_t n = 0; n < 200; ++n) {
    const std::size_t i = n * model.size() / 200;
    const int partner = headers[i].partner;
    if (partner >= 0) {
      ASSERT_GT(std::pair(model.weight[partner], int(i)), std::pair(model.weight[i], partner));
    }
    cheapest += partner == partner_of(model, centres, i, 0.5) ? 1 : 0;
  }
  EXPECT_GT(cheapest, 180);
}

TEST(StreamKernels, OneMergeAtTheCapAddsTheLeastSumOfSquares) {
  const ExecutionSpace exec;
  const StreamModel model = cluster(uniform_rows(3000, 3, 1), with_cap(601));
  const Rows centres = centroids(model);
  const auto count = static_cast<int>(model.size());
  double least = INFINITY;
  for (int i = 0; i < count; ++i) {
    for (int j = 0; j < i; ++j) least = std::min(least, merge_cost(model, centres, i, j, 0));
  }

  detail::ClusterStorage storage(exec, count, 3);
  storage.load(model, {}, {});
  detail::Boundary boundary;
  detail::Merger merger(exec, storage, 0);
  merger.merge(storage, {count - 1, count - 1, 0}, 3000, boundary);
  const StreamModel merged = storage.to_model();
  const double squares = std::accumulate(merged.m2.begin(), merged.m2.end(), 0.0);
  EXPECT_EQ(merged.size(), model.size() - 1);
  EXPECT_NEAR(squares - std::accumulate(model.m2.begin(), model.m2.end(), 0.0), least,
              least * 1e-3);
  EXPECT_NEAR(boundary.pooled_variance, (squares - least) / 3000, 1e-9);
}

TEST(StreamKernels, AdjacentClustersMergeUnderTheCap) {
  // The clusters are two squares of side 2 whose centres are 3 apart. The paper's eq. 6 gives R =
  // 1.
  const StreamModel model{.dims = 2,
                          .counts = {.rows = 8, .next_id = 2},
                          .id = {0, 1},
                          .weight = {4, 4},
                          .centroid = {0, 0, 3, 0},
                          .m2 = {4, 4, 4, 4},
                          .time_mean = {2.5, 6.5},
                          .time_m2 = {5, 5},
                          .last_time = {4, 8},
                          .created = {0, 0},
                          .count = {4, 4}};
  for (const auto& [t, count] : {std::pair(1.49, 3U), {1.51, 2U}}) {
    StreamOptions options;
    options.merging_factor = t;
    Stream stream(ExecutionSpace(), model, options);
    feed(stream, {{100, 100}});
    EXPECT_EQ(stream.model().size(), count);
  }
}

}  // namespace
}  // namespace shoal::test
