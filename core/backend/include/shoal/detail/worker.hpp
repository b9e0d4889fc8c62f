#pragma once

// A Worker lets one kernel run on a CPU thread and on a GPU warp alike; traits.hpp defines the
// terms. This header also has the loops and launches that such kernels use.

#include <shoal/detail/pack.hpp>
#include <shoal/detail/threads.hpp>

namespace shoal::detail::inline SHOAL_ABI {

// The light-weight hint passes a kernel's closure as arguments. Without it, one over 512 bytes
// goes through constant memory, and each launch waits for the one before.
using LightWeight = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;
using WorkerPolicy = Kokkos::TeamPolicy<
    ExecutionSpace, LightWeight,
    Kokkos::LaunchBounds<Traits::lanes * Traits::workers, Traits::resident_teams>>;
using TeamMember = WorkerPolicy::member_type;

/// A worker is a set of lanes that work on one item together. Every lane runs the same code on its
/// own packs, and all lanes must reach each collective call.
class Worker {
 public:
  static constexpr int lanes = Traits::lanes;

  KOKKOS_FORCEINLINE_FUNCTION explicit Worker(const TeamMember& team,
                                              [[maybe_unused]] int team_size = Traits::workers)
      : team_(team) {
    SHOAL_ASSUME_TEAM_SHAPE(lanes, team_size);
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, lanes), [&](int lane) { lane_ = lane; });
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int lane() const { return lanes == 1 ? 0 : lane_; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool leads() const { return lane() == 0; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t rank() const {
    return std::int64_t{team_.league_rank()} * Traits::workers + team_.team_rank();
  }

  /// Divides the calls body(0), ..., body(count - 1) among the lanes, and waits for them all.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each(int count, const Body& body) const {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team_, count), body);
  }
  /// Orders the lanes' reads and writes.
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const {
    each(0, [](int) {});
  }

  /// sum(), min() and max() reduce over every element of every lane, always in the same order.
  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T sum(const Pack<T>& pack) const {
    return across<Kokkos::Sum<T>>(join_elements<T>(pack, Plus{}));
  }
  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T min(const Pack<T>& pack) const {
    return least_of_lanes(join_elements<T>(pack, Lesser{}));
  }
  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T max(const Pack<T>& pack) const {
    return across<Kokkos::Max<T>>(join_elements<T>(pack, Greater{}));
  }

  /// These reduce over one number from each lane. On a recent NVIDIA GPU, the minimum or sum of
  /// ints takes one instruction, where Kokkos's reductions take five rounds of shuffles.
  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T least_of_lanes(T mine) const {
#if SHOAL_WARP_REDUCTIONS
    if constexpr (std::is_same_v<T, int>) return __reduce_min_sync(~0U, mine);
#endif
    return across<Kokkos::Min<T>>(mine);
  }
  template <std::signed_integral T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T sum_of_lanes(T mine) const {
#if SHOAL_WARP_REDUCTIONS
    if constexpr (std::is_same_v<T, int>) {
      return __reduce_add_sync(~0U, mine);
    } else {
      // The instruction takes 32 bits, so sum digits of 26 bits, which leave room for the carries.
      const auto sum = [](T digit) -> T { return __reduce_add_sync(~0U, static_cast<int>(digit)); };
      constexpr T base = T{1} << 26;
      return (sum(mine >> 52) * base + sum(mine >> 26 & (base - 1))) * base +
             sum(mine & (base - 1));
    }
#else
    return across<Kokkos::Sum<T>>(mine);
#endif
  }
  /// Returns the bitwise OR over the lanes.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint64_t bits_of_lanes(std::uint64_t mine) const {
    return across<Kokkos::BOr<std::uint64_t>>(mine);
  }
  /// Serves a loop in which all lanes go together through consecutive entries of `width` numbers,
  /// one entry for each lane. Returns the lane whose entry holds number n.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static int lane_holding(int n, int width) {
    return lanes == 1 ? 0 : n / width;
  }

  /// Returns `idle`, which says that this lane has no work although another has. With one lane that
  /// cannot happen, so the result is a constant and the compiler drops the test.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static bool is_spare(bool idle) {
    return lanes > 1 && idle;
  }

  /// Returns the value that `mine` has on the given lane. Each lane may name a different one.
  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static T of_lane(T mine, [[maybe_unused]] int lane) {
#if SHOAL_PACK_BYTES == 0
    KOKKOS_IF_ON_DEVICE((mine = Kokkos::shfl(mine, lane, int{lanes});))
#endif
    return mine;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool any_lane(bool mine) const {
    return least_of_lanes(int{!mine}) == 0;
  }

 private:
  template <class Reducer, class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T across(T mine) const {
    if constexpr (lanes == 1) {
      return mine;
    } else {
      T all;
      Kokkos::parallel_reduce(
          Kokkos::ThreadVectorRange(team_, lanes), [&](int, T& part) { part = mine; },
          Reducer(all));
      return all;
    }
  }

  const TeamMember& team_;
  int lane_ = 0;
};

/// Waits for all threads of a team of this size, unless it has only one.
template <int Threads>
KOKKOS_FORCEINLINE_FUNCTION void barrier_of([[maybe_unused]] const TeamMember& team) {
  if constexpr (Threads != 1) team.team_barrier();
}

/// Stands in for a Worker where one lane works by itself.
struct SingleLane {
  static constexpr int lanes = 1;
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static int lane() { return 0; }
  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T sum(const Pack<T>& pack) const {
    return join_elements<T>(pack, Plus{});
  }
};

/// Calls body(k) at the start of each of this lane's packs of doubles in [0, count).
template <class Lanes, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_packs(const Lanes& lanes, int count, const Body& body) {
  constexpr int step = pack_size<double>;
  for (int k = lanes.lane() * step; k < count; k += Lanes::lanes * step) body(k);
}

/// Calls use(k, fetch(k)) for each k in [first, end), in steps of `step`. A GPU makes Ahead fetches
/// before their uses, because its compiler does not move a load ahead of an earlier store, and
/// would wait for each load in turn.
template <int Ahead, class Fetch, class Use>
KOKKOS_FORCEINLINE_FUNCTION void fetch_ahead(int first, int end, int step, const Fetch& fetch,
                                             const Use& use) {
#ifdef __CUDA_ARCH__
  constexpr int ahead = Ahead;
#else
  constexpr int ahead = 1;
#endif
  SHOAL_KEEP_LOOP
  for (int k = first; k < end; k += ahead * step) {
    decltype(fetch(k)) fetched[ahead];
    SHOAL_UNROLL
    for (int a = 0; a < ahead; ++a) {
      if (a == 0 || k + a * step < end) fetched[a] = fetch(k + a * step);
    }
    SHOAL_UNROLL
    for (int a = 0; a < ahead; ++a) {
      if (a == 0 || k + a * step < end) use(k + a * step, fetched[a]);
    }
  }
}

/// Runs fetch_ahead() over this lane's packs of doubles in [0, count).
template <int Ahead = 8, class Fetch, class Use>
KOKKOS_FORCEINLINE_FUNCTION void for_packs(const Worker& worker, int count, const Fetch& fetch,
                                           const Use& use) {
  constexpr int step = pack_size<double>;
  fetch_ahead<Ahead>(worker.lane() * step, count, Worker::lanes * step, fetch, use);
}

inline WorkerPolicy worker_policy(const ThreadGrant& exec, std::int64_t workers) {
  return {exec.space(), static_cast<int>(divide_up(workers, Traits::workers)), Traits::workers,
          Traits::lanes};
}

template <class Body>
struct EachWorker {
  std::int64_t count;
  Body body;
  KOKKOS_FUNCTION void operator()(const TeamMember& team) const {
    const Worker worker(team);
    if (worker.rank() < count) body(worker, static_cast<int>(worker.rank()));
  }
};

/// Runs body(worker, i) for each i in [0, count), with a worker each.
template <class Body>
void for_each_worker(const char* label, const ExecutionSpace& exec, int count, const Body& body) {
  if (count == 0) return;
  Kokkos::parallel_for(label, worker_policy(exec, count), EachWorker<Body>{count, body});
}

inline auto range(const ThreadGrant& exec, std::int64_t count) {
  return Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>, LightWeight>(
      exec.space(), 0, count);
}

}  // namespace shoal::detail::inline SHOAL_ABI
