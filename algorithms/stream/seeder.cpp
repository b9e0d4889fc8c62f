#include "seeder.hpp"

#include <algorithm>
#include <shoal/random.hpp>

namespace shoal::detail {
namespace {

struct Draw {
  Random random;
  int round;
  int wanted;
  int* keys;
  int* chosen;
  int* chosen_keys;
};

/// Priority sampling: the rows with the least u / d^2, for uniform u.
void draw_rows(const ExecutionSpace& exec, const int* rows, int count, std::int64_t first_row,
               const double* numbers, const double* squared_distance, const Draw& draw) {
  Kokkos::parallel_for(
      "shoal::stream::seed_keys", range(exec, count), KOKKOS_LAMBDA(std::int64_t i) {
        const double weight = Kokkos::min(squared_distance[rows[i]], 1e250);
        const std::int64_t before = numbers == nullptr
                                        ? first_row + rows[i]
                                        : static_cast<std::int64_t>(numbers[rows[i]]) - 1;
        draw.keys[i] = order_key(draw.random.uniform(before, draw.round) / weight);
      });
  run_solo(
      "shoal::stream::draw_seeds", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        team.take_least(count, draw.keys, draw.wanted, [&](int i, int position) {
          draw.chosen[position] = rows[i];
          draw.chosen_keys[position] = draw.keys[i];
        });
      });
}

/// Appends an empty cluster at each row. Another rank knows where the row -1 is.
template <class T>
void plant(const ExecutionSpace& exec, const Deal& deal, const RowSet<T>& rows,
           std::int64_t first_row, const Nearest& nearest, ClusterStorage& storage,
           std::int64_t& next_id) {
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
        if (worker.leads() && row >= 0) {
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
      search_(exec, room, dims) {}

void Seeder::elect(const Deal& deal, const int* rows, const int* keys, int count, int wanted) {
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
void Seeder::seed(const Batch<T>& leftovers, const Nearest& nearest, int rounds,
                  ClusterStorage& storage, std::int64_t& next_id) {
  const RowSet<T>& rows = leftovers.rows;
  const Deal& deal = leftovers.deal;
  const auto plant_at = [&](const int* list, int count) {
    plant(exec_, deal, RowSet<T>{rows.points, list, count}, leftovers.first_row, nearest, storage,
          next_id);
  };
  if (seeds_all(leftovers.total)) {
    if (deal.shared()) elect(deal, rows.list, nullptr, rows.size, leftovers.total);
    plant_at(deal.shared() ? chosen_.data() : rows.list, leftovers.total);
    return;
  }
  const int wanted = room_ / rounds;
  const int own = std::min(wanted, rows.size);
  for (int round = 0; round < rounds; ++round) {
    const int first = storage.count();
    if (own > 0) {
      draw_rows(exec_, rows.list, rows.size, leftovers.first_row, deal.numbers,
                nearest.squared_distance,
                {Random(seed_), round, own, keys_.data(), chosen_.data(), chosen_keys_.data()});
    }
    if (deal.shared()) elect(deal, chosen_.data(), chosen_keys_.data(), own, wanted);
    plant_at(chosen_.data(), wanted);
    if (own == 0) continue;
    search_.set_centres(storage.view().centroid.from(first));
    search_.find(rows, wanted, {nearest.index, nearest.squared_distance, first});
  }
}

template void Seeder::seed(const Batch<float>&, const Nearest&, int, ClusterStorage&,
                           std::int64_t&);
template void Seeder::seed(const Batch<double>&, const Nearest&, int, ClusterStorage&,
                           std::int64_t&);

}  // namespace shoal::detail
