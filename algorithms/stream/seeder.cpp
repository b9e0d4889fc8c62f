#include "seeder.hpp"

#include <algorithm>
#include <shoal/random.hpp>

#include "row_sums.hpp"

namespace shoal::detail {
namespace {

/// Priority sampling: the rows with the least u / d^2, for uniform u. First it posts the sum of
/// the d^2, as a share of the tolerance in fixed point, which is the same on any number of ranks.
struct Draw {
  static constexpr std::int64_t whole = std::int64_t{1} << 32;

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
  std::int64_t* share;

  KOKKOS_FUNCTION void operator()(const SoloTeam& team) const {
    const auto sum = team.sum<std::int64_t>(count, [&](int i) {
      const double squared = squared_distance[rows[i]];
      if (squared >= tolerance) return squared > 0 ? whole : 0;
      return static_cast<std::int64_t>(squared / tolerance * whole);
    });
    if (team.leads()) post(share, sum);
    if (wanted == 0 || (only_if_needed && sum < whole)) return;

    team.each(count, [&](int i) {
      const std::int64_t before = numbers == nullptr
                                      ? first_row + rows[i]
                                      : static_cast<std::int64_t>(numbers[rows[i]]) - 1;
      keys[i] =
          order_key(random.uniform(before, round) / Kokkos::min(squared_distance[rows[i]], 1e250));
    });
    team.take_least(count, keys, wanted, [&](int i, int position) {
      chosen[position] = rows[i];
      chosen_keys[position] = keys[i];
    });
  }
};

struct NoTally {
  KOKKOS_FUNCTION void operator()(int /*replica*/, int /*row*/, int /*cluster*/) const {}
};

/// Appends an empty cluster at each row, and counts the row for it. Another rank knows where the
/// row -1 is.
template <class T, class Count>
void plant(const ExecutionSpace& exec, const RankShare& deal, const RowSet<T>& rows,
           std::int64_t first_row, const Nearest& nearest, ClusterStorage& storage,
           std::int64_t& next_id, const Count& count) {
  const Clusters clusters = storage.view();
  const int first = storage.count();
  const std::int64_t first_id = next_id;
  for_each_worker(
      "shoal::stream::plant", exec, rows.size, KOKKOS_LAMBDA(const Worker& worker, int s) {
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
  if (deal.shared()) {
    // All ranks but one add zeros to the bits.
    deal.ranks->sum(exec, {reinterpret_cast<std::int64_t*>(clusters.centroid.row(first)),
                           std::size_t(rows.size) * clusters.centroid.width()});
  }
  storage.set_count(first + rows.size);
  next_id += rows.size;
}

}  // namespace

Seeder::Seeder(const ExecutionSpace& exec, int max_rows, int room, int dims, std::uint64_t seed)
    : exec_(exec),
      room_(room),
      seed_(seed),
      keys_(allocate<Vector<int>>(exec, "shoal::stream::seed_keys", max_rows)),
      chosen_(allocate<Vector<int>>(exec, "shoal::stream::seeds", room)),
      chosen_keys_(allocate<Vector<int>>(exec, "shoal::stream::chosen_keys", room)),
      share_("shoal::stream::unseeded"),
      search_(exec, room, dims) {}

void Seeder::elect(const RankShare& deal, const int* rows, const int* keys, int count, int wanted) {
  struct Candidate {
    double number;
    int key;
    int row;
  };
  const std::vector<int> own_rows = to_vector(exec_, Vector<const int>(rows, count));
  const std::vector<int> own_keys =
      keys == nullptr ? std::vector<int>(count) : to_vector(exec_, Vector<const int>(keys, count));
  std::vector<Candidate> own(count);
  for (int i = 0; i < count; ++i)
    own[i] = {deal.host_numbers[own_rows[i]], own_keys[i], own_rows[i]};

  std::vector<Candidate> all = deal.ranks->joined(own);
  std::ranges::nth_element(all, all.begin() + wanted, {},
                           [](const Candidate& c) { return std::pair(c.key, c.number); });
  all.resize(wanted);
  std::ranges::sort(all, {}, &Candidate::number);
  std::vector<int> chosen;
  for (const Candidate& c : all) {
    chosen.push_back(std::ranges::binary_search(own, c.number, {}, &Candidate::number) ? c.row
                                                                                       : -1);
  }
  from_vector(exec_, chosen_, chosen);
}

template <class T>
void Seeder::seed_all(const StepRows<T>& leftovers, const Nearest& nearest,
                      const RowCounter& row_counter, ClusterStorage& storage,
                      std::int64_t& next_id) {
  const RowSet<T>& rows = leftovers.rows;
  const RankShare& deal = leftovers.deal;
  if (deal.shared()) elect(deal, rows.list, nullptr, rows.size, leftovers.total);
  plant(exec_, deal,
        RowSet<T>{rows.points, deal.shared() ? chosen_.data() : rows.list, leftovers.total},
        leftovers.first_row, nearest, storage, next_id, row_counter);
}

template <class T>
int Seeder::seed_some(const StepRows<T>& leftovers, const Nearest& nearest, SeedingPlan plan,
                      ClusterStorage& storage, std::int64_t& next_id) {
  const RowSet<T>& rows = leftovers.rows;
  const RankShare& deal = leftovers.deal;
  int round = 0;
  for (int left = std::min(room_, leftovers.total); left > 0; ++round) {
    const int wanted = std::min(plan.seeds, left);
    const int own = std::min(wanted, rows.size);
    run_solo("shoal::stream::draw_seeds", exec_,
             Draw{rows.list, rows.size, leftovers.first_row, deal.numbers, nearest.squared_distance,
                  plan.tolerance, round > 0 && !deal.shared(), Random(seed_), round, own,
                  keys_.data(), chosen_.data(), chosen_keys_.data(), share_.expect()});
    const auto is_tolerable = [&] { return deal.sum_of(share_.receive(exec_)) < Draw::whole; };
    if (round > 0 && is_tolerable()) break;

    if (deal.shared()) elect(deal, chosen_.data(), chosen_keys_.data(), own, wanted);
    const int first = storage.count();
    plant(exec_, deal, RowSet<T>{rows.points, chosen_.data(), wanted}, leftovers.first_row, nearest,
          storage, next_id, NoTally{});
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
