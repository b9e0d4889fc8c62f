#pragma once

// The device code behind the Absorber. It sums rows in fixed point, so the result does not depend
// on the order of threads or ranks.

#include <shoal/detail/fixed_point.hpp>
#include <shoal/detail/replicated_sum.hpp>

#include "absorber.hpp"

namespace shoal::detail {

/// Holds what one buffer adds to each micro-cluster, as integers, in one or more replicas (copies
/// that spread out the threads' writes). A record begins with its *tallies*: the count, the sums of
/// the rows' time offsets and of their squares and, unless the weights are plain, the weight as
/// given and as faded. Then come the weighted sums of the rows' offsets from the centroid and of
/// their squares. Everything is zero between buffers.
struct RowSums {
  /// The tallies are padded to one of these lengths, to keep packs aligned.
  static constexpr int short_head = pack_size<std::int64_t> < 4 ? 4 : pack_size<std::int64_t>;
  static constexpr int long_head = pack_size<std::int64_t> < 8 ? 8 : pack_size<std::int64_t>;
  static constexpr int most_tallies = 5;

  std::int64_t* records;
  std::int64_t* newest;  ///< the bits of the greatest time offset
  int capacity;
  int width;
  int replicas;
  FixedPoint fixed;
  RowTimes times;
  RowWeights weights;
  double per_time_unit = 1 / times.unit;
  double per_weight_unit = 1 / weights.unit;
  int tallies = weights.are_plain() ? 3 : most_tallies;
  int head = weights.are_plain() ? short_head : long_head;

  [[nodiscard]] KOKKOS_FUNCTION std::int64_t slot(int replica, int cluster) const {
    return std::int64_t{replica} * capacity + cluster;
  }
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t* record(int replica, int cluster) const {
    return records + slot(replica, cluster) * (head + 2 * width);
  }

  /// Returns a weight in fixed point. No row weighs nothing, however heavy the others are.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t weight_steps(double weight) const {
    return Kokkos::max<std::int64_t>(fixed.encode_one(weight * per_weight_unit), 1);
  }

  /// Pairs a row with the cluster that absorbs it, or with -1 if none does.
  struct RowAssignment {
    int row = 0;
    int cluster = -1;
    int reach_exponent = 0;
  };

  /// Adds the offsets of the rows that the first `count` lanes hold. All lanes share that work, so
  /// that short rows leave none idle.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void add_offsets(const Worker& worker, int replica,
                                               const Points<T>& points, PaddedRows centroids,
                                               RowAssignment own, int count) const {
    if (weights.are_given)
      return add_offsets_of<true>(worker, replica, points, centroids, own, count);
    add_offsets_of<false>(worker, replica, points, centroids, own, count);
  }

  /// A test for weights within this loop would keep a GPU from overlapping its loads.
  template <bool Weighted, class T>
  KOKKOS_FORCEINLINE_FUNCTION void add_offsets_of(const Worker& worker, int replica,
                                                  const Points<T>& points, PaddedRows centroids,
                                                  RowAssignment own, int count) const {
    struct OffsetTerm {
      Pack<double> x;
      Pack<double> centroid;
      std::int64_t* sums;
      int exponent;
      double weight;
    };
    const int end = count * width;
    fetch_ahead<4>(
        worker.lane() * pack_size<double>, round_up(end, Worker::lanes),
        Worker::lanes * pack_size<double>,
        [&](int n) {
          const int lane = Worker::lane_holding(n, width);
          const int k = n - lane * width;
          const RowAssignment entry{Worker::of_lane(own.row, lane),
                                    Worker::of_lane(own.cluster, lane),
                                    Worker::of_lane(own.reach_exponent, lane)};
          if (Worker::is_spare(n >= end || entry.cluster < 0)) return OffsetTerm{};
          return OffsetTerm{load_row(points, entry.row, k),
                            load<double>(centroids.row(entry.cluster) + k),
                            record(replica, entry.cluster) + head + k, entry.reach_exponent,
                            Weighted ? fixed.decode_one(weight_steps(weights[entry.row])) : 1};
        },
        [&](int /*n*/, const OffsetTerm& term) {
          if (Worker::is_spare(term.sums == nullptr)) return;
          const Pack<double> offset = (term.x - term.centroid) * power_of_two(-term.exponent);
          const Pack<double> weighted = Weighted ? offset * term.weight : offset;
          ReplicatedSum::add_pack(term.sums, fixed.encode(weighted));
          ReplicatedSum::add_pack(term.sums + width, fixed.encode(weighted * offset));
        });
  }

  /// Counts a row, and adds its time and weight. Only one lane calls this for each row.
  KOKKOS_FORCEINLINE_FUNCTION void add_arrival(int replica, int row, int cluster) const {
    std::int64_t* const sums = record(replica, cluster);
    const double time = times.offset(row);
    const double fraction = time * per_time_unit;
    ReplicatedSum::add(sums, 1);
    ReplicatedSum::add(sums + 1, fixed.encode_one(fraction));
    ReplicatedSum::add(sums + 2, fixed.encode_one(fraction * fraction));
    ReplicatedSum::raise(newest[slot(replica, cluster)], exact_key(time));
    if (weights.are_plain()) return;
    ReplicatedSum::add(sums + 3, weight_steps(weights[row]));
    ReplicatedSum::add(sums + 4, weight_steps(weights[row] * weights.fading(time)));
  }

  /// Moves the sums into the cluster's statistics, and updates the screen to match.
  KOKKOS_FORCEINLINE_FUNCTION void commit(const Worker& worker, const Clusters& clusters,
                                          int cluster, Boundary rule, const Screen& screen) const {
    Arrivals arrivals = arrivals_of(cluster);
    if (arrivals.count == 0) return;
    Arrivals faded = arrivals;
    if (!weights.are_plain()) {
      arrivals.weight = weight_in(cluster, 3);
      faded.weight = weight_in(cluster, 4);
    }
    ClusterHeader header = clusters.header[cluster];
    header.arrivals.join(faded);
    const int recent = cluster + clusters.recent;
    const double per_new_row = 1 / arrivals.weight;
    const MomentUpdate to_recent(clusters.header[recent].weight(), arrivals.weight);
    // Each row's weight fades exactly. Its offset fades as those of the cluster's other new rows
    // do.
    const double kept = weights.are_plain() ? 1 : faded.weight * per_new_row;

    // S1 and S2 are the sums of the offsets from the old centroid and of their squares. With the
    // new weight n, the update is mean += S1 / n and M2 += S2 - S1^2 / n.
    const double unit = power_of_two(exponent_above_root(clusters.reach[cluster]));
    const double per_row = 1 / header.weight();
    Pack<double> squares{};
    Pack<double> steps{};
    const auto fetch = [&](int k) {
      return CommitInputs{totals(cluster, k), clusters.moments(cluster, k),
                          clusters.moments(recent, k)};
    };
    for_packs<4>(worker, clusters.centroid.dims, fetch, [&](int k, CommitInputs old) {
      clear(cluster, k);
      const Pack<double> s1 = fixed.decode(old.sums.first) * (unit * weights.unit);
      const Pack<double> s2 = fixed.decode(old.sums.second) * (unit * weights.unit) * unit;
      if (clusters.recent != 0) {
        const Pack<double> shift = s1 * per_new_row;
        to_recent.join(old.recent.mean, old.recent.m2, old.whole.mean + shift,
                       Greater{}(s2 - s1 * shift, splat(0.0)));
        clusters.set_moments(recent, k, old.recent);
      }
      const Pack<double> f1 = s1 * kept;
      const Pack<double> f2 = s2 * kept;
      const MomentPack next{old.whole.mean + f1 * per_row,
                            old.whole.m2 + Greater{}(f2 - f1 * f1 * per_row, splat(0.0))};
      clusters.set_moments(cluster, k, next);
      steps += (next.mean - old.whole.mean) * (next.mean - old.whole.mean);
      squares += next.m2;
    });
    header.squares = worker.sum<double>(squares);
    constexpr float underflow_margin = 1e-19F;  // about the root of the least normal float
    const float step =
        Kokkos::sqrt(static_cast<float>(worker.sum<double>(steps))) + underflow_margin;

    worker.barrier();
    if (worker.leads()) {
      if (clusters.recent != 0) clusters.header[recent].arrivals.join(arrivals);
      clusters.header[cluster] = header;
      clusters.reach[cluster] = rule.squared(header);
    }
    clear_heads(worker, cluster);
    screen.set(worker, cluster, clusters.centroid, step);
  }

 private:
  struct OffsetSums {
    Pack<std::int64_t> first;
    Pack<std::int64_t> second;
  };
  /// Holds what a commit reads for one pack of dimensions.
  struct CommitInputs {
    OffsetSums sums;
    MomentPack whole;
    MomentPack recent;
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION OffsetSums totals(int cluster, int k) const {
    const auto of = [&](const std::int64_t* sums) {
      return ReplicatedSum::skips(sums) ? OffsetSums{}
                                        : OffsetSums{load<std::int64_t>(sums + head + k),
                                                     load<std::int64_t>(sums + head + width + k)};
    };
    OffsetSums all = of(record(0, cluster));
    SHOAL_PIPELINE
    for (int replica = 1; replica < replicas; ++replica) {
      const OffsetSums own = of(record(replica, cluster));
      all = {all.first + own.first, all.second + own.second};
    }
    return all;
  }

  KOKKOS_FORCEINLINE_FUNCTION void clear(int cluster, int k) const {
    SHOAL_KEEP_LOOP
    for (int replica = 0; replica < replicas; ++replica) {
      std::int64_t* const sums = record(replica, cluster);
      if (ReplicatedSum::skips(sums)) continue;
      store(sums + head + k, Pack<std::int64_t>{});
      store(sums + head + width + k, Pack<std::int64_t>{});
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Arrivals arrivals_of(int cluster) const {
    std::int64_t count = 0;
    std::int64_t sum = 0;
    std::int64_t squares = 0;
    std::int64_t last = 0;
    SHOAL_PIPELINE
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
            times.least + Kokkos::bit_cast<double>(last), static_cast<double>(count)};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double weight_in(int cluster, int tally) const {
    std::int64_t sum = 0;
    SHOAL_KEEP_LOOP
    for (int replica = 0; replica < replicas; ++replica) sum += record(replica, cluster)[tally];
    return fixed.decode_one(sum) * weights.unit;
  }

  KOKKOS_FORCEINLINE_FUNCTION void clear_heads(const Worker& worker, int cluster) const {
    for (int replica = worker.lane(); replica < replicas; replica += Worker::lanes) {
      std::int64_t* const sums = record(replica, cluster);
      if (ReplicatedSum::skips(sums)) continue;
      sums[0] = sums[1] = sums[2] = 0;
      if (!weights.are_plain()) sums[3] = sums[4] = 0;
      newest[slot(replica, cluster)] = 0;
    }
  }
};

/// Counts a row for a cluster, with its time and its label. Only one lane calls it for each row.
struct RowCounter {
  RowSums sums;
  Clusters counter;   ///< where labels are counted
  const int* labels;  ///< by row; null for none

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int replica, int row, int cluster) const {
    sums.add_arrival(replica, row, cluster);
    if (labels == nullptr || labels[row] < 0) return;
    Kokkos::atomic_inc(counter.classes_of(cluster) + labels[row]);
    if (counter.recent != 0)
      Kokkos::atomic_inc(counter.classes_of(cluster + counter.recent) + labels[row]);
  }
};

}  // namespace shoal::detail
