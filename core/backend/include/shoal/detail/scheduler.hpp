#pragma once

// The scheduler divides work of one shape among workers. There are many *items*, such as rows or
// tiles, and each adds to some of many *outputs*, such as micro-clusters or neighbours. The outputs
// are cut into *parts*. Every part goes through all items with workers of its own, and these write
// to the replicas of a ReplicatedSum.

#include <algorithm>
#include <shoal/detail/memory.hpp>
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

/// Does the work of EachItem on a GPU, with scratch in main memory. If there is a cursor, there are
/// fewer workers than tasks, and each takes the next task whenever it becomes free.
template <class Body>
struct EachLargeItem {
  /// With their scratch in main memory, fewer workers with more registers do better.
  using Policy =
      Kokkos::TeamPolicy<ExecutionSpace, LightWeight, Kokkos::LaunchBounds<Worker::lanes, 12>>;
  /// Kokkos reserves scratch for far more workers than run at once, so their number is limited to
  /// what fits in this many bytes.
  static constexpr std::size_t most_bytes = std::size_t{1} << 30U;

  Schedule plan;
  int* cursor;
  std::size_t bytes;
  Body body;

  KOKKOS_FUNCTION void operator()(const TeamMember& team) const {
    auto* const scratch = static_cast<double*>(team.team_scratch(1).get_shmem_aligned(bytes, 64));
    const Worker worker(team, 1);
    SHOAL_KEEP_LOOP
    for (int task = team.league_rank(); task < plan.parts * plan.workers;) {
      const int item = task / plan.parts;
      body(worker, Task{item, item + 1, task % plan.parts, 0}, scratch);
      if (cursor == nullptr) return;
      worker.barrier();
      if (worker.leads()) task = team.league_size() + Kokkos::atomic_fetch_add(cursor, 1);
      task = Worker::of_lane(task, 0);
    }
  }

  static void launch(const char* label, const ExecutionSpace& exec, const Schedule& plan,
                     std::size_t bytes, const Body& body) {
    const int tasks = plan.parts * plan.workers;
    const int fitting = static_cast<int>(most_bytes / bytes);
    const bool takes_turns = fitting < std::min(tasks, exec.concurrency() / Worker::lanes);
    const auto cursor = takes_turns ? zeros<Vector<int>>(exec, label, 1) : Vector<int>();
    Kokkos::parallel_for(label,
                         Policy(exec, takes_turns ? fitting : tasks, 1, Worker::lanes)
                             .set_scratch_size(1, Kokkos::PerTeam(bytes + 64)),
                         EachLargeItem{plan, cursor.data(), bytes, body});
    if (takes_turns) exec.fence(label);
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
  if constexpr (Traits::gpu) {
    if (level > 0) return EachLargeItem<Body>::launch(label, exec, plan, bytes, body);
  }
  std::vector<int> cursors(Traits::gpu ? 0 : plan.parts * EachItem<Body>::cursor_stride);
  Kokkos::parallel_for(
      label,
      WorkerPolicy(ThreadGrant(exec).space(), plan.parts * plan.workers, 1, Worker::lanes)
          .set_scratch_size(level, Kokkos::PerTeam(bytes + 64)),
      EachItem<Body>{plan, cursors.data(), level, bytes, body});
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

/// Calls step(i) for each i below `count` on the host's threads, and waits for them.
template <class Step>
void for_each_on_host(const char* label, [[maybe_unused]] const ExecutionSpace& exec,
                      std::int64_t count, const Step& step) {
#if SHOAL_PACK_BYTES == 0
  const Kokkos::DefaultHostExecutionSpace host;
  Kokkos::parallel_for(label, Kokkos::RangePolicy(host, 0, count), step);
  host.fence(label);
#else
  Kokkos::parallel_for(label, range(exec, count), step);
  exec.fence(label);
#endif
}

}  // namespace shoal::detail::inline SHOAL_ABI
