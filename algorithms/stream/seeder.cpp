#include "seeder.hpp"

#include <algorithm>
#include <shoal/random.hpp>

#include "row_sums.hpp"

namespace shoal::detail {
namespace {

/// Draws seeds by priority sampling: it takes the rows with the least u / (w d^2), for uniform u.
/// First it posts the sum of the w d^2 to the host, as a fraction of the tolerance. That sum is in
/// fixed point, so it is the same on any number of ranks.
struct SeedDraw {
  static constexpr std::int64_t whole = std::int64_t{1}
                                        << 32;  ///< the whole tolerance, in fixed point

  const int* rows;
  int count;
  std::int64_t first_row;
  const double* numbers;
  const double* squared_distance;
  double tolerance;
  bool only_if_needed;
  Random random;
  int round;
  int wanted;
  int* keys;
  int* chosen;
  int* chosen_keys;
  std::int64_t* tolerance_used;
  RowWeights weights;

  /// Returns w d^2, where the mean weight w is 1.
  [[nodiscard]] KOKKOS_FUNCTION double cost(int row) const {
    constexpr double most_squared = 1e250;  // keeps a quotient by it from underflowing
    const double squared = Kokkos::min(squared_distance[row], most_squared);
    return weights.are_given ? squared * (weights[row] / weights.mean) : squared;
  }

  KOKKOS_FUNCTION void operator()(const SoloTeam& team) const {
    const auto sum = team.sum<std::int64_t>(count, [&](int i) {
      const double squared = cost(rows[i]);
      if (squared >= tolerance) return squared > 0 ? whole : 0;
      return static_cast<std::int64_t>(squared / tolerance * whole);
    });
    if (team.leads()) post(tolerance_used, sum);
    if (wanted == 0 || (only_if_needed && sum < whole)) return;

    team.each(count, [&](int i) {
      const std::int64_t before = numbers == nullptr
                                      ? first_row + rows[i]
                                      : static_cast<std::int64_t>(numbers[rows[i]]) - 1;
      keys[i] = order_key(random.uniform(before, round) / cost(rows[i]));
    });
    team.take_least(count, keys, wanted, [&](int i, int position) {
      chosen[position] = rows[i];
      chosen_keys[position] = keys[i];
    });
  }
};

struct NoRowCounter {
  KOKKOS_FUNCTION void operator()(int /*replica*/, int /*row*/, int /*cluster*/) const {}
};

/// Appends an empty cluster at each row, and calls `count` for the row. A row of -1 belongs to
/// another rank, which supplies its coordinates.
template <class T, class Count>
void append_seeds(const ExecutionSpace& exec, const RankShare& rank_share, const RowSet<T>& rows,
                  std::int64_t first_row, const Nearest& nearest, ClusterStorage& storage,
                  std::int64_t& next_id, const Count& count) {
  const Clusters clusters = storage.view();
  const int first = storage.count();
  const std::int64_t first_id = next_id;
  for_each_worker(
      "shoal::stream::start_clusters", exec, rows.size, KOKKOS_LAMBDA(const Worker& worker, int s) {
        clusters.clear(worker, first + s, first_id + s, first_row);
        const int row = rows[s];
        for_packs(worker, clusters.centroid.dims, [&](int k) {
          store(clusters.centroid.row(first + s) + k,
                row < 0 ? Pack<double>{} : load_row(rows.points, row, k));
        });
        worker.barrier();
        if (worker.leads() && row >= 0) {
          count(0, row, first + s);
          nearest.index[row] = first + s;
          nearest.squared_distance[row] = 0;
        }
      });
  if (rank_share.shared()) {
    // Only one rank has each seed, and the others hold zeros, so a sum of the bits copies it to
    // all.
    rank_share.ranks->sum(exec, {reinterpret_cast<std::int64_t*>(clusters.centroid.row(first)),
                                 std::size_t(rows.size) * clusters.centroid.width()});
  }
  storage.set_count(first + rows.size);
  next_id += rows.size;
}

}  // namespace

Seeder::Seeder(const ExecutionSpace& exec, int max_rows, int room, int capacity, int dims,
               std::uint64_t seed)
    : exec_(exec),
      room_(room),
      seed_(seed),
      keys_(allocate<Vector<int>>(exec, "shoal::stream::seed_keys", max_rows)),
      chosen_(allocate<Vector<int>>(exec, "shoal::stream::seeds", room)),
      chosen_keys_(allocate<Vector<int>>(exec, "shoal::stream::chosen_keys", room)),
      tolerance_used_("shoal::stream::unseeded"),
      search_(exec, std::min(room, capacity), dims) {}

void Seeder::choose_across_ranks(const RankShare& rank_share, const int* rows, const int* keys,
                                 int count, int wanted) {
  struct SeedCandidate {
    double number;
    int key;
    int row;
  };
  const std::vector<int> own_rows = to_vector(exec_, Vector<const int>(rows, count));
  const std::vector<int> own_keys =
      keys == nullptr ? std::vector<int>(count) : to_vector(exec_, Vector<const int>(keys, count));
  std::vector<SeedCandidate> own(count);
  for (int i = 0; i < count; ++i)
    own[i] = {rank_share.host_numbers[own_rows[i]], own_keys[i], own_rows[i]};

  std::vector<SeedCandidate> all = rank_share.ranks->joined(own);
  std::ranges::nth_element(all, all.begin() + wanted, {},
                           [](const SeedCandidate& c) { return std::pair(c.key, c.number); });
  all.resize(wanted);
  std::ranges::sort(all, {}, &SeedCandidate::number);
  std::vector<int> chosen;
  for (const SeedCandidate& c : all) {
    chosen.push_back(std::ranges::binary_search(own, c.number, {}, &SeedCandidate::number) ? c.row
                                                                                           : -1);
  }
  from_vector(exec_, chosen_, chosen);
}

template <class T>
void Seeder::seed_all(const StepRows<T>& leftovers, const Nearest& nearest,
                      const RowCounter& row_counter, ClusterStorage& storage,
                      std::int64_t& next_id) {
  const RowSet<T>& rows = leftovers.rows;
  const RankShare& rank_share = leftovers.rank_share;
  if (rank_share.shared())
    choose_across_ranks(rank_share, rows.list, nullptr, rows.size, leftovers.total);
  append_seeds(
      exec_, rank_share,
      RowSet<T>{rows.points, rank_share.shared() ? chosen_.data() : rows.list, leftovers.total},
      leftovers.first_row, nearest, storage, next_id, row_counter);
}

template <class T>
int Seeder::seed_some(const StepRows<T>& leftovers, const Nearest& nearest, SeedingPlan plan,
                      ClusterStorage& storage, std::int64_t& next_id) {
  const RowSet<T>& rows = leftovers.rows;
  const RankShare& rank_share = leftovers.rank_share;
  int round = 0;
  for (int left = std::min(room_, leftovers.total); left > 0; ++round) {
    const int wanted = std::min(plan.seeds, left);
    const int own = std::min(wanted, rows.size);
    run_solo("shoal::stream::draw_seeds", exec_,
             SeedDraw{rows.list, rows.size, leftovers.first_row, rank_share.numbers,
                      nearest.squared_distance, plan.tolerance, round > 0 && !rank_share.shared(),
                      Random(seed_), round, own, keys_.data(), chosen_.data(), chosen_keys_.data(),
                      tolerance_used_.expect(), leftovers.weights});
    const auto is_tolerable = [&] {
      return rank_share.sum_of(tolerance_used_.receive(exec_)) < SeedDraw::whole;
    };
    if (round > 0 && is_tolerable()) break;

    if (rank_share.shared())
      choose_across_ranks(rank_share, chosen_.data(), chosen_keys_.data(), own, wanted);
    const int first = storage.count();
    append_seeds(exec_, rank_share, RowSet<T>{rows.points, chosen_.data(), wanted},
                 leftovers.first_row, nearest, storage, next_id, NoRowCounter{});
    search_.set_centres(storage.view().centroid.from(first));
    search_.find(rows, wanted, {nearest.index, nearest.squared_distance, first});
    left = round == 0 && is_tolerable() ? 0 : left - wanted;
    plan.seeds *= plan.growth;
  }
  return round;
}

template void Seeder::seed_all(const StepRows<float>&, const Nearest&, const RowCounter&,
                               ClusterStorage&, std::int64_t&);
template void Seeder::seed_all(const StepRows<double>&, const Nearest&, const RowCounter&,
                               ClusterStorage&, std::int64_t&);
template int Seeder::seed_some(const StepRows<float>&, const Nearest&, SeedingPlan, ClusterStorage&,
                               std::int64_t&);
template int Seeder::seed_some(const StepRows<double>&, const Nearest&, SeedingPlan,
                               ClusterStorage&, std::int64_t&);

}  // namespace shoal::detail
