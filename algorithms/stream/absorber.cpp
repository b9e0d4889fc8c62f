#include "absorber.hpp"

#include <algorithm>

#include "row_sums.hpp"

namespace shoal::detail {
namespace {

constexpr int word_bits = 64;

/// The most copies of the sums. A GPU's must stay in its cache.
int count_replicas(const ExecutionSpace& exec, std::int64_t replica_words) {
  constexpr std::int64_t budget_words = Traits::gpu ? 1 << 20 : 1 << 25;
  const int wanted = Traits::gpu ? Traits::atomic_replicas : exec.concurrency();
  return static_cast<int>(std::clamp<std::int64_t>(budget_words / replica_words, 1, wanted));
}

/// Who adds which rows. The rows are cut into runs, and each run goes to one of the replicas. On a
/// GPU, a worker takes a run, and many share a replica by atomics. On a CPU, a run has a replica of
/// its own and several threads, each of which takes the rows of a range of clusters.
struct Division {
  int runs;
  int replicas;
  int ranges;
};

/// Each replica adds to a commit, so it must have enough rows.
Division divide(const ExecutionSpace& exec, int rows, int clusters, int most_replicas) {
  if (Traits::gpu) {
    return {std::min(rows, Traits::resident_workers), std::clamp(rows / 2048, 1, most_replicas), 1};
  }
  const int threads = std::clamp(rows / 128, 1, exec.concurrency());
  int replicas = std::clamp(rows / (8 * clusters + 1), 1, std::min(threads, most_replicas));
  while (threads % replicas != 0) --replicas;
  return {replicas, replicas, threads / replicas};
}

std::int64_t replica_words(int capacity, int dims) {
  return std::int64_t{capacity} * RowSums::record_size(PaddedRows::width_for(dims));
}

}  // namespace

Absorber::Absorber(const ExecutionSpace& exec, int max_rows, int capacity, int dims)
    : exec_(exec),
      exchange_(exec),
      replicas_(count_replicas(exec, replica_words(capacity, dims))),
      sums_(zeros<Vector<std::int64_t>>(exec, "shoal::stream::sums",
                                        replicas_ * replica_words(capacity, dims))),
      newest_(zeros<Vector<std::int64_t>>(exec, "shoal::stream::newest",
                                          std::size_t(replicas_) * capacity)),
      index_(allocate<Vector<int>>(exec, "shoal::stream::nearest", max_rows)),
      squared_distance_(allocate<Vector<double>>(exec, "shoal::stream::distances", max_rows)),
      marks_(zeros<Vector<std::uint64_t>>(exec, "shoal::stream::marks",
                                          divide_up(max_rows, word_bits))),
      leftovers_(allocate<Vector<int>>(exec, "shoal::stream::leftovers", max_rows)),
      rejected_(zeros<Vector<int>>(exec, "shoal::stream::rejected", 1)),
      mailbox_("shoal::stream::unabsorbed") {}

template <class T>
RowSums Absorber::sums_of(const Batch<T>& batch, const ClusterStorage& storage) const {
  return {sums_.data(),
          newest_.data(),
          storage.capacity(),
          storage.view().centroid.width(),
          divide(exec_, batch.rows.size, storage.count(), replicas_).replicas,
          FixedPoint(batch.deal.rows),
          batch.times};
}

template <class T>
Tally Absorber::tally(const Batch<T>& batch, const ClusterStorage& storage) {
  return {sums_of(batch, storage),
          batch.deal.shared() ? exchange_.label_counter(storage) : storage.view(), batch.labels};
}

template <class T>
void Absorber::add(const Batch<T>& batch, const ClusterStorage& storage) {
  const Clusters clusters = storage.view();
  const Tally count = tally(batch, storage);
  const Division division = divide(exec_, batch.rows.size, storage.count(), replicas_);
  const Nearest found = nearest();
  std::uint64_t* const marks = marks_.data();
  int* const rejected = rejected_.data();
  const auto share = static_cast<int>(divide_up(batch.rows.size, std::max(division.runs, 1)));
  const int range_size = storage.count() / division.ranges + 1;

  for_each_worker(
      "shoal::stream::absorb", exec_, division.runs * division.ranges,
      KOKKOS_LAMBDA(const Worker& worker, int w) {
        const int run = w / division.ranges;
        const int replica = run % division.replicas;
        // The first range begins with the rows that have no cluster.
        const int lowest = w % division.ranges * range_size - 1;
        const int end = Kokkos::min((run + 1) * share, batch.rows.size);
        for (int first = run * share; first < end; first += Worker::lanes) {
          RowSums::Entry entry;
          const int member = Kokkos::min(first + worker.lane(), end - 1);
          const int row = batch.rows[member];
          const int cluster = found.index[row];
          if (first + worker.lane() < end &&
              static_cast<unsigned>(cluster - lowest) < static_cast<unsigned>(range_size)) {
            const double squared = found.squared_distance[row];
            if (cluster >= 0 && squared <= clusters.reach[cluster]) {
              entry = {row, cluster, exponent_above_root(clusters.reach[cluster])};
              count(replica, row, cluster);
            } else if (Kokkos::isnan(squared)) {
              Kokkos::atomic_inc(rejected);
            } else {
              Kokkos::atomic_or(marks + row / word_bits, std::uint64_t{1} << row % word_bits);
            }
          }
          if (!worker.any_lane(entry.cluster >= 0)) continue;
          count.sums.add_offsets(worker, replica, batch.rows.points, clusters.centroid, entry,
                                 Kokkos::min(end - first, int{Worker::lanes}));
        }
      });
}

template <class T>
void Absorber::commit(const Batch<T>& batch, const ClusterStorage& storage, int first,
                      Boundary boundary, Screen screen) {
  const Clusters clusters = storage.view();
  const RowSums sums = sums_of(batch, storage);
  if (batch.deal.shared()) exchange_.add_up(*batch.deal.ranks, sums, storage, first);

  // Threads must not write to one line of the screen; a single one reads faster in index order.
  const bool by_column = !Traits::gpu && exec_.concurrency() > 1;
  for_each_worker(
      "shoal::stream::move_centroids", exec_, storage.count() - first,
      KOKKOS_LAMBDA(const Worker& worker, int i) {
        sums.commit(worker, clusters, by_column ? screen.in_order(first + i) : first + i, boundary,
                    screen);
      });
}

template Tally Absorber::tally(const Batch<float>&, const ClusterStorage&);
template Tally Absorber::tally(const Batch<double>&, const ClusterStorage&);
template void Absorber::add(const Batch<float>&, const ClusterStorage&);
template void Absorber::add(const Batch<double>&, const ClusterStorage&);
template void Absorber::commit(const Batch<float>&, const ClusterStorage&, int, Boundary, Screen);
template void Absorber::commit(const Batch<double>&, const ClusterStorage&, int, Boundary, Screen);

void Absorber::collect(int rows) {
  std::uint64_t* const marks = marks_.data();
  int* const leftovers = leftovers_.data();
  int* const rejected = rejected_.data();
  Unabsorbed* const result = mailbox_.expect();
  run_solo(
      "shoal::stream::collect_leftovers", exec_, KOKKOS_LAMBDA(const SoloTeam& team) {
        const std::int64_t count = team.scan(
            static_cast<int>(divide_up(rows, word_bits)),
            [&](int word) { return Kokkos::Experimental::popcount_builtin(marks[word]); },
            [&](int word, std::int64_t position) {
              for (std::uint64_t bits = marks[word]; bits != 0; bits &= bits - 1) {
                leftovers[position++] =
                    word * word_bits + Kokkos::Experimental::countr_zero_builtin(bits);
              }
              marks[word] = 0;
            });
        if (team.leads()) {
          post(result, {static_cast<int>(count), *rejected});
          *rejected = 0;
        }
      });
}

void Absorber::reach_leftovers(int count, const Deal& deal, const ClusterStorage& storage) {
  double* const reach = storage.view().reach;
  const int* const rows = leftovers();
  const Nearest found = nearest();
  Kokkos::parallel_for(
      "shoal::stream::reach_leftovers", range(exec_, count), KOKKOS_LAMBDA(std::int64_t i) {
        // On integers, this is one instruction; on doubles, a loop that contends.
        Kokkos::atomic_max(reinterpret_cast<std::int64_t*>(reach + found.index[rows[i]]),
                           exact_key(found.squared_distance[rows[i]]));
      });
  if (deal.shared()) deal.ranks->max(exec_, std::span(reach, storage.count()));
}

}  // namespace shoal::detail
