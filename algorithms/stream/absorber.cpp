#include "absorber.hpp"

#include <algorithm>
#include <shoal/detail/scheduler.hpp>

#include "row_sums.hpp"

namespace shoal::detail {
namespace {

constexpr int word_bits = 64;

/// Divides the work among threads: the rows are the schedule's items, and the micro-clusters its
/// outputs. A replica is a separate copy of the sums. Each adds to the cost of a commit, so each
/// must take enough rows.
Schedule divide(const ExecutionSpace& exec, int rows, int clusters, int most_replicas) {
  constexpr int rows_per_thread = 128;
  constexpr int rows_per_private_record = 8;
  constexpr int rows_per_shared_replica = 2048;
  const int private_replicas = rows / (rows_per_private_record * clusters + 1);
  return schedule(
      exec, {.items = rows,
             .most_threads = rows / rows_per_thread,
             .most_private_replicas = std::min(private_replicas, most_replicas),
             .most_shared_replicas = std::min(rows / rows_per_shared_replica, most_replicas)});
}

std::int64_t replica_words(int capacity, int dims) {
  return std::int64_t{capacity} * (RowSums::long_head + 2 * PaddedRows::width_for(dims));
}

}  // namespace

Absorber::Absorber(const ExecutionSpace& exec, int max_rows, int capacity, int dims)
    : exec_(exec),
      exchange_(exec),
      replicas_(ReplicatedSum::most_replicas(exec, replica_words(capacity, dims))),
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
RowSums Absorber::sums_of(const StepRows<T>& step, const ClusterStorage& storage) const {
  return {sums_.data(),
          newest_.data(),
          storage.capacity(),
          storage.view().centroid.width(),
          divide(exec_, step.rows.size, storage.count(), replicas_).replicas,
          FixedPoint(step.rank_share.rows),
          step.times,
          step.weights};
}

template <class T>
RowCounter Absorber::row_counter(const StepRows<T>& step, const ClusterStorage& storage) {
  return {sums_of(step, storage),
          step.rank_share.shared() ? exchange_.label_counter(storage) : storage.view(),
          step.labels};
}

template <class T>
void Absorber::add(const StepRows<T>& step, const ClusterStorage& storage) {
  const Clusters clusters = storage.view();
  const RowCounter count = row_counter(step, storage);
  const Schedule work = divide(exec_, step.rows.size, storage.count(), replicas_);
  const Nearest found = nearest();
  std::uint64_t* const marks = marks_.data();
  int* const rejected = rejected_.data();
  const int range_size = storage.count() / work.parts + 1;

  for_each_run(
      "shoal::stream::absorb", exec_, work, KOKKOS_LAMBDA(const Worker& worker, Task task) {
        const int replica = task.replica;
        // Each part of the schedule owns a range of clusters. The first range starts at -1, so that
        // it also handles the rows that have no cluster.
        const int lowest = task.part * range_size - 1;
        const int end = task.end;
        for (int first = task.first; first < end; first += Worker::lanes) {
          RowSums::RowAssignment entry;
          const int member = Kokkos::min(first + worker.lane(), end - 1);
          const int row = step.rows[member];
          const int cluster = found.index[row];
          if (first + worker.lane() < end &&
              static_cast<unsigned>(cluster - lowest) < static_cast<unsigned>(range_size)) {
            const double squared = found.squared_distance[row];
            if (Kokkos::isnan(squared) || !step.weights.is_usable(row)) {
              Kokkos::atomic_inc(rejected);
            } else if (cluster >= 0 && squared <= clusters.reach[cluster]) {
              entry = {row, cluster, exponent_above_root(clusters.reach[cluster])};
              count(replica, row, cluster);
            } else {
              Kokkos::atomic_or(marks + row / word_bits, std::uint64_t{1} << row % word_bits);
            }
          }
          if (!worker.any_lane(entry.cluster >= 0)) continue;
          count.sums.add_offsets(worker, replica, step.rows.points, clusters.centroid, entry,
                                 Kokkos::min(end - first, int{Worker::lanes}));
        }
      });
}

template <class T>
void Absorber::commit(const StepRows<T>& step, const ClusterStorage& storage, int first,
                      Boundary boundary, Screen screen, int mark) {
  const Clusters clusters = storage.view();
  const RowSums sums = sums_of(step, storage);
  if (step.rank_share.shared()) exchange_.add_up(*step.rank_share.ranks, sums, storage, first);

  // Threads with private caches go in the screen's order, so that they do not write to the same
  // cache line. A single thread reads faster in index order.
  const bool by_column = has_private_caches(exec_);
  for_each_worker(
      "shoal::stream::move_centroids", exec_, storage.count() - first,
      KOKKOS_LAMBDA(const Worker& worker, int i) {
        const int cluster = by_column ? screen.in_order(first + i) : first + i;
        if (mark >= 0 && worker.leads()) {
          clusters.marks_of(cluster)[mark] = clusters.header[cluster].arrivals.count;
        }
        sums.commit(worker, clusters, cluster, boundary, screen);
      });
}

template RowCounter Absorber::row_counter(const StepRows<float>&, const ClusterStorage&);
template RowCounter Absorber::row_counter(const StepRows<double>&, const ClusterStorage&);
template void Absorber::add(const StepRows<float>&, const ClusterStorage&);
template void Absorber::add(const StepRows<double>&, const ClusterStorage&);
template void Absorber::commit(const StepRows<float>&, const ClusterStorage&, int, Boundary, Screen,
                               int);
template void Absorber::commit(const StepRows<double>&, const ClusterStorage&, int, Boundary,
                               Screen, int);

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

void Absorber::reach_leftovers(int count, const RankShare& rank_share,
                               const ClusterStorage& storage) {
  double* const reach = storage.view().reach;
  const int* const rows = leftovers();
  const Nearest found = nearest();
  Kokkos::parallel_for(
      "shoal::stream::reach_leftovers", range(exec_, count), KOKKOS_LAMBDA(std::int64_t i) {
        // An atomic maximum is one instruction on integers, but a contended loop on doubles.
        // Doubles that are not negative have the same order as their bits.
        Kokkos::atomic_max(reinterpret_cast<std::int64_t*>(reach + found.index[rows[i]]),
                           exact_key(found.squared_distance[rows[i]]));
      });
  if (rank_share.shared()) rank_share.ranks->max(exec_, std::span(reach, storage.count()));
}

}  // namespace shoal::detail
