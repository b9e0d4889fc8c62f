#pragma once

// The scheduler divides work of one shape among workers. There are many *items*, such as rows or
// tiles, and each adds to some of many *outputs*, such as micro-clusters or neighbours. The outputs
// are cut into *parts*. Every part goes through all items with workers of its own, and these write
// to the replicas of a ReplicatedSum.

#include <algorithm>
#include <shoal/detail/worker.hpp>
#include <shoal/errors.hpp>
#include <vector>

namespace shoal::detail::inline SHOAL_ABI {

/// Describes the work that schedule() is to divide.
struct Workload {
  int items = 0;
  /// A GPU with too few items to fill it may cut this many outputs into parts.
  int divisible_outputs = 1;
  /// The work is too small to keep more CPU threads than this busy.
  int most_threads = largest<int>;
  /// These limit the replicas to as many as are worth their cost. The first applies on a CPU, where
  /// each replica has one writer, and the second on a GPU, where many workers share each.
  std::int64_t most_private_replicas = largest<int>;
  int most_shared_replicas = 1;
};

struct Schedule {
  int items;
  int parts;
  int workers;  ///< the workers of each part
  int replicas;
};

/// Divides a workload. Each part reads all items again, so there are as few parts as keep the
/// device busy.
inline Schedule schedule(const ExecutionSpace& exec, const Workload& work) {
  if constexpr (Traits::gpu) {
    const auto parts = [&](int workers, int least_outputs) {
      return static_cast<int>(std::min(divide_up(workers, std::max(work.items, 1)),
                                       divide_up(work.divisible_outputs, least_outputs)));
    };
    // A GPU is busy with several waves of workers that have an output for each lane. Failing that,
    // smaller parts should fill a single wave.
    const int threads = exec.concurrency();
    return {work.items, std::max(parts(threads / 16, Worker::lanes), parts(threads / 128, 8)),
            work.items, std::max(work.most_shared_replicas, 1)};
  } else {
    const int threads = std::clamp(work.most_threads, 1, exec.concurrency());
    auto workers =
        static_cast<int>(std::clamp<std::int64_t>(work.most_private_replicas, 1, threads));
    while (threads % workers != 0) --workers;
    return {work.items, threads / workers, workers, workers};
  }
}

/// Tells whether workers slow each other down by writing to the same cache line.
inline bool has_private_caches(const ExecutionSpace& exec) {
  return !Traits::gpu && exec.concurrency() > 1;
}

/// Returns how many teams run at once in a kernel whose teams are large.
inline int teams_at_once(const ExecutionSpace& exec) {
  return Traits::gpu ? 256 : exec.concurrency();
}

/// Returns how many workers should share a loop of `steps` independent steps, where there are only
/// a few such loops. One worker a loop is enough for a CPU's threads, but would leave most of a GPU
/// idle.
KOKKOS_INLINE_FUNCTION int workers_for_loop(int steps) { return Traits::gpu ? steps : 1; }

/// Tells a worker to process the items [first, end) for one part of the outputs.
struct Task {
  int first;
  int end;
  int part;
  int replica;
};

template <class Body>
struct EachRun {
  Schedule plan;
  int length;
  Body body;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Worker& worker, int number) const {
    const int run = number / plan.parts;
    body(worker, Task{run * length, Kokkos::min((run + 1) * length, plan.items),
                      number % plan.parts, run % plan.replicas});
  }
};

/// Runs body(worker, task) with one long run of items for each worker. It suits items of equal
/// cost.
template <class Body>
void for_each_run(const char* label, const ExecutionSpace& exec, const Schedule& plan,
                  const Body& body) {
  const int runs = std::min(plan.workers, int{Traits::resident_workers});
  const auto length = static_cast<int>(divide_up(plan.items, std::max(runs, 1)));
  for_each_worker(label, exec, runs * plan.parts, EachRun<Body>{plan, length, body});
}

template <class Body>
struct EachItem {
  /// A part's cursor counts the items that have been handed out. Cursors are this far apart, so
  /// that each has a cache line of its own.
  static constexpr int cursor_stride = 32;

  Schedule plan;
  int* cursors;
  int level;
  std::size_t bytes;
  Body body;

  KOKKOS_FUNCTION void operator()(const TeamMember& team) const {
    auto* const scratch =
        static_cast<double*>(team.team_scratch(level).get_shmem_aligned(bytes, 64));
    const Worker worker(team, 1);
    const int part = team.league_rank() % plan.parts;
    const int member = team.league_rank() / plan.parts;
    if constexpr (Traits::gpu) {
      body(worker, Task{member, member + 1, part, 0}, scratch);
    } else {
      // Costly items tend to be adjacent, so a thread takes only a few whenever it becomes free.
      const int run = 1 + plan.items / (64 * plan.workers);
      int* const cursor = cursors + std::int64_t{part} * cursor_stride;
      for (int first = 0; (first = Kokkos::atomic_fetch_add(cursor, run)) < plan.items;) {
        for (int item = first; item < Kokkos::min(first + run, plan.items); ++item) {
          body(worker, Task{item, item + 1, part, member}, scratch);
        }
      }
    }
  }
};

/// Runs body(worker, task, scratch) with one item in each task, and with `words` doubles of scratch
/// memory. It suits items of very different costs. The workers of a GPU all write to one replica.
template <class Body>
void for_each_item(const char* label, const ExecutionSpace& exec, const Schedule& plan,
                   std::int64_t words, const Body& body) {
  const std::size_t bytes = words * sizeof(double);
  // Level 0 is the fast scratch memory, which is small. Larger requests go to main memory.
  constexpr std::size_t fast_scratch_bytes = 30'000;
  const int level = bytes <= fast_scratch_bytes ? 0 : 1;
  if (bytes + 64 > static_cast<std::size_t>(WorkerPolicy::scratch_size_max(1))) {
    throw InvalidArgument("there are too many coordinates or statistics");
  }
  if (plan.items == 0) return;
  std::vector<int> cursors(Traits::gpu ? 0 : plan.parts * EachItem<Body>::cursor_stride);
  const auto launch = [&](auto policy) {
    Kokkos::parallel_for(label, policy.set_scratch_size(level, Kokkos::PerTeam(bytes + 64)),
                         EachItem<Body>{plan, cursors.data(), level, bytes, body});
  };
  const int workers = plan.parts * plan.workers;
  if constexpr (Traits::gpu) {
    // With their scratch in main memory, fewer workers with more registers do better.
    using Sparse =
        Kokkos::TeamPolicy<ExecutionSpace, LightWeight, Kokkos::LaunchBounds<Worker::lanes, 12>>;
    if (level > 0) return launch(Sparse(exec, workers, 1, Worker::lanes));
  }
  launch(WorkerPolicy(exec, workers, 1, Worker::lanes));
  if (!cursors.empty()) exec.fence(label);
}

/// Calls step(i) for each i below `count`, for bookkeeping that takes less time than waking a CPU's
/// other threads would. The steps may update shared totals with SoloTeam::add and raise.
template <class Step>
void for_each_light_step(const char* label, const ExecutionSpace& exec, int count,
                         const Step& step) {
  if constexpr (Traits::gpu) {
    Kokkos::parallel_for(label, range(exec, count), step);
  } else {
    for (int i = 0; i < count; ++i) step(i);
  }
}

/// Returns the instance for light work on one chunk of rows, in order with the work on `exec`. On a
/// CPU that is this thread alone, since the other cores are busy parsing.
template <class Space>
Space for_light_work(const Space& exec) {
#ifdef KOKKOS_ENABLE_OPENMP
  if constexpr (std::is_same_v<Space, Kokkos::OpenMP>) return Space(1);
#endif
  return exec;
}

}  // namespace shoal::detail::inline SHOAL_ABI
