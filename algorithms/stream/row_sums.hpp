#pragma once

#include <shoal/detail/fixed_point.hpp>

#include "absorber.hpp"

namespace shoal::detail {

/// What one buffer adds to each micro-cluster, as integers, in one or more replicas. A record
/// holds the count, the sums of the rows' time offsets and of their squares, and then the sums of
/// the rows' offsets from the centroid and of their squares. All is zero between buffers.
struct RowSums {
  static constexpr int head = pack_size<std::int64_t> < 4 ? 4 : pack_size<std::int64_t>;

  std::int64_t* records;
  std::int64_t* newest;  ///< the bits of the greatest time offset
  int capacity;
  int width;
  int replicas;
  bool shared;  ///< whether several workers write to one replica
  FixedPoint fixed;
  RowTimes times;
  double per_time_unit = 1 / times.unit;

  KOKKOS_FUNCTION static int record_size(int width) { return head + 2 * width; }
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t slot(int replica, int cluster) const {
    return std::int64_t{replica} * capacity + cluster;
  }
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t* record(int replica, int cluster) const {
    return records + slot(replica, cluster) * record_size(width);
  }

  /// Adds a row that is within reach of the cluster.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Worker& worker, int replica, const Points<T>& points,
                                       int row, const Clusters& clusters, int cluster) const {
    std::int64_t* const sums = record(replica, cluster);
    const double* const centroid = clusters.centroid.row(cluster);
    const double to_unit = power_of_two(-exponent_above_root(clusters.reach[cluster]));
    for_packs(worker, points.dims, [&](int k) {
      const Pack<double> offset = (load_row(points, row, k) - load<double>(centroid + k)) * to_unit;
      add_pack(sums + head + k, fixed.encode(offset));
      add_pack(sums + head + width + k, fixed.encode(offset * offset));
    });
    if (!worker.leads()) return;
    const double time = times.offset(row);
    const double fraction = time * per_time_unit;
    add_word(sums, 1);
    add_word(sums + 1, fixed.encode_one(fraction));
    add_word(sums + 2, fixed.encode_one(fraction * fraction));
    std::int64_t& last = newest[slot(replica, cluster)];
    if (shared) {
      Kokkos::atomic_max(&last, exact_key(time));
    } else {
      last = Kokkos::max(last, exact_key(time));
    }
  }

  /// Moves the sums into the cluster's statistics, and keeps the screen in step.
  KOKKOS_FORCEINLINE_FUNCTION void commit(const Worker& worker, const Clusters& clusters,
                                          int cluster, Boundary rule, const Screen& screen) const {
    const Arrivals arrivals = arrivals_of(cluster);
    if (arrivals.count == 0) return;
    ClusterHeader header = clusters.header[cluster];
    header.arrivals.join(arrivals);
    const int recent = cluster + clusters.recent;
    const auto rows = static_cast<double>(arrivals.count);
    const double per_new_row = 1 / rows;
    const JoinWeights to_recent(clusters.header[recent].weight(), rows);

    // With offsets from the old centroid: mean += S1 / n, and M2 += S2 - S1^2 / n.
    const double unit = power_of_two(exponent_above_root(clusters.reach[cluster]));
    const double per_row = 1 / header.weight();
    double* const centroid = clusters.centroid.row(cluster);
    double* const m2 = clusters.m2.row(cluster);
    Pack<double> squares{};
    Pack<double> steps{};
    for_packs(worker, clusters.centroid.dims, [&](int k) {
      const Pack<double> s1 = fixed.decode(take_pack(cluster, head + k)) * unit;
      const Pack<double> s2 = fixed.decode(take_pack(cluster, head + width + k)) * unit * unit;
      const Pack<double> next =
          load<double>(m2 + k) + Greater{}(s2 - s1 * s1 * per_row, splat(0.0));
      const Pack<double> old = load<double>(centroid + k);
      if (clusters.recent != 0) {
        const Pack<double> shift = s1 * per_new_row;
        join_packs(clusters.centroid.row(recent) + k, clusters.m2.row(recent) + k, old + shift,
                   Greater{}(s2 - s1 * shift, splat(0.0)), to_recent);
      }
      const Pack<double> mean = old + s1 * per_row;
      steps += (mean - old) * (mean - old);
      store(centroid + k, mean);
      store(m2 + k, next);
      squares += next;
    });
    header.squares = worker.sum<double>(squares);
    const float step = Kokkos::sqrt(static_cast<float>(worker.sum<double>(steps))) + 1e-19F;

    worker.barrier();
    if (worker.leads()) {
      if (clusters.recent != 0) clusters.header[recent].arrivals.join(arrivals);
      clusters.header[cluster] = header;
      clusters.reach[cluster] = rule.squared(header);
      clear_heads(cluster);
    }
    screen.set(worker, cluster, clusters.centroid, step);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void add_word(std::int64_t* to, std::int64_t value) const {
    if (shared) {
      Kokkos::atomic_add(to, value);
    } else {
      *to += value;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_pack(std::int64_t* to, Pack<std::int64_t> values) const {
    if (shared) {
      for (int e = 0; e < pack_size<std::int64_t>; ++e) {
        Kokkos::atomic_add(to + e, element<std::int64_t>(values, e));
      }
    } else {
      store(to, load<std::int64_t>(to) + values);
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Pack<std::int64_t> take_pack(int cluster,
                                                                         int offset) const {
    Pack<std::int64_t> total{};
    for (int replica = 0; replica < replicas; ++replica) {
      std::int64_t* const sums = record(replica, cluster);
      if (sums[0] == 0) continue;  // leaves another core's cache lines alone
      total += load<std::int64_t>(sums + offset);
      store(sums + offset, Pack<std::int64_t>{});
    }
    return total;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Arrivals arrivals_of(int cluster) const {
    std::int64_t count = 0;
    std::int64_t sum = 0;
    std::int64_t squares = 0;
    std::int64_t last = 0;
    for (int replica = 0; replica < replicas; ++replica) {
      const std::int64_t* const sums = record(replica, cluster);
      count += sums[0];
      sum += sums[1];
      squares += sums[2];
      last = Kokkos::max(last, newest[slot(replica, cluster)]);
    }
    if (count == 0) return {};
    const double total = fixed.decode_one(sum) * times.unit;
    const double mean = total / static_cast<double>(count);
    const double m2 = fixed.decode_one(squares) * times.unit * times.unit - mean * total;
    return {count, times.least + mean, Kokkos::max(m2, 0.0),
            times.least + Kokkos::bit_cast<double>(last)};
  }

  KOKKOS_FORCEINLINE_FUNCTION void clear_heads(int cluster) const {
    for (int replica = 0; replica < replicas; ++replica) {
      std::int64_t* const sums = record(replica, cluster);
      if (sums[0] == 0) continue;
      sums[0] = sums[1] = sums[2] = 0;
      newest[slot(replica, cluster)] = 0;
    }
  }
};

}  // namespace shoal::detail
