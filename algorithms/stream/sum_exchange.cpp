#include "sum_exchange.hpp"

#include "row_sums.hpp"

namespace shoal::detail {
namespace {

/// Lays out the sums for sending. Each cluster has its record of RowSums without the padding,
/// followed by its label counts.
struct PackedSums {
  RowSums sums;
  Clusters clusters;
  int first;
  std::int64_t* labels;
  std::int64_t* words;
  std::int64_t* newest;

  KOKKOS_FUNCTION static int size(const Clusters& clusters, int tallies) {
    return tallies + 2 * clusters.centroid.dims + clusters.classes;
  }
  [[nodiscard]] KOKKOS_FUNCTION int size() const { return size(clusters, sums.tallies); }

  /// Calls transfer(own, packed) for each word of a record and its place among the packed words.
  template <class Transfer>
  KOKKOS_FUNCTION void pair_up(const Worker& worker, int replica, int i,
                               const Transfer& transfer) const {
    std::int64_t* const record = sums.record(replica, first + i);
    std::int64_t* const packed = words + std::int64_t{i} * size();
    const int head = sums.tallies;
    const int dims = clusters.centroid.dims;
    worker.each(head, [&](int k) { transfer(record[k], packed[k]); });
    worker.each(dims, [&](int k) { transfer(record[sums.head + k], packed[head + k]); });
    worker.each(dims, [&](int k) {
      transfer(record[sums.head + sums.width + k], packed[head + dims + k]);
    });
  }

  [[nodiscard]] KOKKOS_FUNCTION std::int64_t* packed_labels(int i) const {
    return words + std::int64_t{i + 1} * size() - clusters.classes;
  }
};

void pack(const ExecutionSpace& exec, const PackedSums& all, int count) {
  for_each_worker(
      "shoal::stream::pack_sums", exec, count, KOKKOS_LAMBDA(const Worker& worker, int i) {
        for (int replica = 0; replica < all.sums.replicas; ++replica) {
          all.pair_up(worker, replica, i, [&](std::int64_t& own, std::int64_t& packed) {
            packed = replica == 0 ? own : packed + own;
            own = 0;
          });
          if (!worker.leads()) continue;
          std::int64_t& own = all.sums.newest[all.sums.slot(replica, all.first + i)];
          all.newest[i] = replica == 0 ? own : Kokkos::max(own, all.newest[i]);
          own = 0;
        }
        std::int64_t* const labels =
            all.labels + std::int64_t{all.first + i} * all.clusters.classes;
        worker.each(all.clusters.classes, [&](int c) {
          all.packed_labels(i)[c] = labels[c];
          labels[c] = 0;
        });
      });
}

void unpack(const ExecutionSpace& exec, const PackedSums& all, int count) {
  for_each_worker(
      "shoal::stream::unpack_sums", exec, count, KOKKOS_LAMBDA(const Worker& worker, int i) {
        const int cluster = all.first + i;
        const Clusters& clusters = all.clusters;
        all.pair_up(worker, 0, i, [](std::int64_t& own, std::int64_t packed) { own = packed; });
        if (worker.leads()) all.sums.newest[all.sums.slot(0, cluster)] = all.newest[i];
        worker.each(clusters.classes, [&](int c) {
          const std::int64_t rows = all.packed_labels(i)[c];
          clusters.classes_of(cluster)[c] += rows;
          if (clusters.recent != 0) clusters.classes_of(cluster + clusters.recent)[c] += rows;
        });
      });
}

}  // namespace

Clusters SumExchange::label_counter(const ClusterStorage& storage) {
  Clusters counter = storage.view();
  if (words_.size() == 0 || labels_.extent_int(1) != counter.classes) {
    const std::size_t capacity = storage.capacity();
    labels_ =
        zeros<Matrix<std::int64_t>>(exec_, "shoal::stream::own_labels", capacity, counter.classes);
    words_ =
        allocate<Vector<std::int64_t>>(exec_, "shoal::stream::sent_sums",
                                       capacity * PackedSums::size(counter, RowSums::most_tallies));
    newest_ = allocate<Vector<std::int64_t>>(exec_, "shoal::stream::sent_times", capacity);
  }
  counter.class_counts = labels_.data();
  counter.recent = 0;
  return counter;
}

void SumExchange::add_up(const Communicator& ranks, const RowSums& sums,
                         const ClusterStorage& storage, int first) {
  const PackedSums all{sums, storage.view(), first, labels_.data(), words_.data(), newest_.data()};
  const int count = storage.count() - first;
  pack(exec_, all, count);
  ranks.sum(exec_, {all.words, std::size_t(count) * all.size()});
  ranks.max(exec_, std::span(all.newest, count));
  unpack(exec_, all, count);
}

}  // namespace shoal::detail
