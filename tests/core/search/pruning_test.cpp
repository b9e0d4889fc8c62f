// Tests the pruned search against brute force, on inputs that are large enough for a GPU to prune.

#include <shoal/detail/centre_search.hpp>

#include "support.hpp"

namespace shoal::test {
namespace {

class Search {
 public:
  /// Only the first `count` of the centres are in use at first.
  Search(const Rows& centres, int count)
      : centres_(centres),
        count_(count),
        storage_(exec_, "centres", as_points(to_device(centres))),
        search_(exec_, static_cast<int>(centres.size()), storage_.rows().dims) {
    search_.set_centres(storage_.rows());
  }

  /// Moves or adds centres, as the online step does.
  void change(const Rows& centres, int count) {
    std::vector<float> steps;
    for (int j = 0; j < count; ++j) {
      steps.push_back(static_cast<float>(std::sqrt(squared_distance(centres[j], centres_[j]))));
    }
    centres_ = centres;
    count_ = count;
    const detail::PaddedRows rows = storage_.rows();
    const auto moved = to_device(centres);
    detail::copy_points(exec_, as_points(moved), rows.data, rows.width());
    const Vector<float> step = to_device_vector(steps);
    const detail::Screen screen = search_.screen();
    detail::for_each_worker(
        "change", exec_, count, KOKKOS_LAMBDA(const detail::Worker& worker, int j) {
          screen.set(worker, j, rows, step(j));
        });
    exec_.fence();
  }

  /// Checks the first rows, and a sample of the others. Returns whether the search was pruned.
  template <class T = double>
  bool check(const Rows& rows) {
    const auto points = to_device<T>(rows);
    const Vector<int> found("index", rows.size());
    const Vector<double> distances("squared", rows.size());
    search_.find(detail::RowSet<T>{as_points(points)}, count_, {found.data(), distances.data()});
    const std::vector<int> index = to_vector(exec_, found);
    const std::vector<double> squared = to_vector(exec_, distances);
    const Rows centres(centres_.begin(), centres_.begin() + count_);
    for (std::size_t i = 0; i < rows.size() && !::testing::Test::HasFailure();
         i += i < 50 ? 1 : 1 + rows[0].size() / 4) {
      Row row = rows[i];
      for (double& x : row) x = static_cast<T>(x);
      const int expected = std::isfinite(row[0]) ? nearest_of(row, centres) : -1;
      EXPECT_EQ(index[i], expected) << "row " << i << " of " << row.size() << " dimensions";
      if (expected < 0) continue;
      EXPECT_NEAR(squared[i], squared_distance(row, centres[expected]), 1e-13 * squared[i]);
    }
    return search_.prunes();
  }

 private:
  ExecutionSpace exec_;
  Rows centres_;
  int count_;
  detail::PaddedStorage storage_;
  detail::CentreSearch search_;
};

TEST(Pruning, IsExactOnGroupedData) {
  for (const auto& [count, dims] :
       {std::pair(20'011, 1), {9001, 2}, {4001, 17}, {701, 131}, {301, 501}}) {
    const Rows means = uniform_rows(13, dims, 1);
    const Rows rows = gaussian_rows(count, means, 0.02, 2);
    Search search(gaussian_rows(2013, means, 0.01, 3), 2013);
    EXPECT_TRUE(search.check<float>(rows));
    EXPECT_TRUE(search.check<double>(rows));
    // These rows are unlike those that the pivots were drawn for, or too few to fill a tile.
    search.check(shifted(uniform_rows(333, dims, 4), -1, 3));
    search.check(uniform_rows(1, dims, 5));
  }
}

TEST(Pruning, IsExactWhereAFloatIsNot) {
  const Rows means = uniform_rows(16, 3, 1);
  for (const double sigma : {1e-5, 1e-7, 1e-11}) {
    EXPECT_TRUE(Search(gaussian_rows(1500, means, sigma, 2), 1500)
                    .check(gaussian_rows(5000, means, sigma, 3)));
  }
  const Rows rows = gaussian_rows(5000, means, 0.02, 4);
  const Rows centres = gaussian_rows(1500, means, 0.02, 5);
  for (const auto& [by, scale] :
       {std::pair(1e8, 1.0), {0.0, 1e-21}, {0.0, 1e-17}, {0.0, 3e17}, {0.0, 1e19}}) {
    Search(shifted(centres, by, scale), 1500).check(shifted(rows, by, scale));
  }
  const Rows wild{Row(3, 1e30), Row(3, -9e99), Row(3, 1e12)};
  Search(wild + centres, 1503)
      .check(Rows{Row(3, NAN), Row(3, INFINITY)} + wild + shifted(wild, 0, 0.6) + rows);
}

TEST(Pruning, TiesGoToTheLowestIndex) {
  Rows grid;
  for (int n = 0; n < 4900; ++n) grid.push_back({double(n * 11 % 70), std::floor(n / 70.0)});
  EXPECT_TRUE(Search(grid + grid, 9800).check(shifted(grid, 0.5)));
}

TEST(Pruning, FollowsCentresThatMoveOrAreAdded) {
  const Rows means = uniform_rows(20, 2, 1);
  const Rows rows = gaussian_rows(9000, means, 0.02, 2);
  Rows centres = gaussian_rows(2200, means, 0.02, 3);
  Search search(centres, 2000);
  EXPECT_TRUE(search.check(rows));
  // Some centres jump to another group, among the pivots of other cells.
  for (const int count : {2010, 2030, 2200}) {
    for (int j = count % 97; j < 2000; j += 97) centres[j] = rows[j + count + 1];
    search.change(centres, count);
    EXPECT_TRUE(search.check(rows));
  }
}

TEST(Pruning, NewCentresLeaveNoScreenOfTheOldOnes) {
  // This imitates a rank that gets no rows after a merge, and still moves every centre.
  const ExecutionSpace exec;
  const auto points = to_device(gaussian_rows(9000, uniform_rows(20, 16, 1), 0.02, 2));
  const detail::PaddedStorage centres(exec, "centres", as_points(points).slice(0, 1000));
  const Vector<int> index("index", 9000);
  detail::CentreSearch search(exec, 1000, 16);
  search.set_centres(centres.rows());
  search.find(detail::RowSet<double>{as_points(points)}, 1000, {index.data(), nullptr});
  EXPECT_EQ(search.screen().places.placed, 1000);
  search.set_centres(centres.rows());
  search.find(detail::RowSet<double>{as_points(points).slice(0, 0)}, 900, {index.data(), nullptr});
  EXPECT_EQ(search.screen().places.placed, 0);
}

TEST(Pruning, IsLeftOutWhereItGainsNothing) {
  EXPECT_FALSE(Search(uniform_rows(1000, 34, 1), 1000).check(uniform_rows(2001, 34, 2)));
}

}  // namespace
}  // namespace shoal::test
