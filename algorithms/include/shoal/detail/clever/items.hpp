#pragma once

// Kernels in which each worker takes one item, with scratch memory of its own.

#include <shoal/detail/worker.hpp>
#include <shoal/errors.hpp>

namespace shoal::detail::climb::inline SHOAL_ABI {

template <class Body>
struct EachItem {
  int items;
  int threads;
  int level;
  std::size_t bytes;
  Body body;

  KOKKOS_FUNCTION void operator()(const TeamMember& team) const {
    // A CPU thread gets a run of the league. Moves touch runs of tiles, so those are dealt out.
    const int share = team.league_size() / threads;
    const int item = team.league_rank() % share * threads + team.league_rank() / share;
    if (item >= items) return;
    void* const scratch = team.team_scratch(level).get_shmem_aligned(bytes, 64);
    const Worker worker(team, 1);
    body(worker, item, static_cast<double*>(scratch));
  }
};

/// Runs body(worker, item, scratch) for each item, with `words` doubles of scratch memory.
template <class Body>
void for_each_item(const char* label, const ExecutionSpace& exec, int items, std::int64_t words,
                   const Body& body) {
  const int threads = Traits::gpu ? 1 : exec.concurrency();
  const std::size_t bytes = words * sizeof(double);
  const int level = bytes <= 30'000 ? 0 : 1;
  if (bytes + 64 > static_cast<std::size_t>(WorkerPolicy::scratch_size_max(1))) {
    throw InvalidArgument("there are too many coordinates or statistics");
  }
  Kokkos::parallel_for(label,
                       WorkerPolicy(exec, round_up(items, threads), 1, Worker::lanes)
                           .set_scratch_size(level, Kokkos::PerTeam(bytes + 64)),
                       EachItem<Body>{items, threads, level, bytes, body});
}

}  // namespace shoal::detail::climb::inline SHOAL_ABI
