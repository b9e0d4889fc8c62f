#include "seeder.hpp"

#include <shoal/random.hpp>

namespace shoal::detail {
namespace {

struct Draw {
  Random random;
  int round;
  int wanted;
  int* keys;
  int* chosen;
};

/// Priority sampling: the rows with the least u / d^2, for uniform u.
void draw_rows(const ExecutionSpace& exec, const int* rows, int count, std::int64_t first_row,
               const double* squared_distance, const Draw& draw) {
  Kokkos::parallel_for(
      "shoal::stream::seed_keys", range(exec, count), KOKKOS_LAMBDA(std::int64_t i) {
        const double weight = Kokkos::min(squared_distance[rows[i]], 1e250);
        draw.keys[i] = order_key(draw.random.uniform(first_row + rows[i], draw.round) / weight);
      });
  run_solo(
      "shoal::stream::draw_seeds", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        team.take_least(count, draw.keys, draw.wanted,
                        [&](int i, int position) { draw.chosen[position] = rows[i]; });
      });
}

/// Appends an empty cluster at each row, after those of lower ranks and before those of higher.
template <class T>
void plant(const ExecutionSpace& exec, const Communicator& communicator, const RowSet<T>& rows,
           std::int64_t first_row, const Nearest& nearest, ClusterStorage& storage,
           std::int64_t& next_id) {
  const Clusters clusters = storage.view();
  const Communicator::Share share = communicator.share(rows.size);
  const auto total = static_cast<int>(share.total);
  const int first = storage.count();
  const std::int64_t first_id = next_id;
  for_each_worker(
      "shoal::stream::plant", exec, total, KOKKOS_LAMBDA(const Worker& worker, int s) {
        clusters.clear(worker, first + s, first_id + s, first_row);
        if (s < share.first || s >= share.first + share.count) return;
        const int row = rows[static_cast<int>(s - share.first)];
        for_packs(worker, rows.points.dims, [&](int k) {
          store(clusters.centroid.row(first + s) + k, load_row(rows.points, row, k));
        });
        if (worker.leads()) {
          nearest.index[row] = first + s;
          nearest.squared_distance[row] = 0;
        }
      });
  communicator.gather(exec, share, clusters.centroid.row(first), clusters.centroid.width());
  storage.set_count(first + total);
  next_id += share.total;
}

}  // namespace

Seeder::Seeder(const ExecutionSpace& exec, const Communicator& communicator, int max_rows, int room,
               int dims, std::uint64_t seed)
    : exec_(exec),
      communicator_(communicator),
      room_(room),
      seed_(seed),
      keys_(allocate<Vector<int>>(exec, "shoal::stream::seed_keys", max_rows)),
      chosen_(allocate<Vector<int>>(exec, "shoal::stream::seeds", room)),
      search_(exec, room, dims) {}

template <class T>
void Seeder::seed(const Batch<T>& leftovers, const Nearest& nearest, int rounds,
                  ClusterStorage& storage, std::int64_t& next_id) {
  const RowSet<T>& rows = leftovers.rows;
  if (seeds_all(rows.size)) {
    plant(exec_, communicator_, rows, leftovers.first_row, nearest, storage, next_id);
    return;
  }
  const int wanted = room_ / rounds / communicator_.size();
  for (int round = 0; round < rounds; ++round) {
    const int first = storage.count();
    draw_rows(exec_, rows.list, rows.size, leftovers.first_row, nearest.squared_distance,
              {Random(seed_), round, wanted, keys_.data(), chosen_.data()});
    plant(exec_, communicator_, RowSet<T>{rows.points, chosen_.data(), wanted}, leftovers.first_row,
          nearest, storage, next_id);
    search_.set_centres(storage.view().centroid.from(first), storage.count() - first, rows);
    search_.find(rows, storage.count() - first, {nearest.index, nearest.squared_distance, first});
  }
}

template void Seeder::seed(const Batch<float>&, const Nearest&, int, ClusterStorage&,
                           std::int64_t&);
template void Seeder::seed(const Batch<double>&, const Nearest&, int, ClusterStorage&,
                           std::int64_t&);

}  // namespace shoal::detail
