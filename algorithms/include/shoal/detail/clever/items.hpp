#pragma once

// Kernels in which a worker takes one tile at a time, with scratch memory of its own.

#include <shoal/detail/worker.hpp>
#include <shoal/errors.hpp>
#include <vector>

namespace shoal::detail::climb::inline SHOAL_ABI {

/// The work on each tile is cut into parts. Each part has a crew of workers, who share its tiles.
struct Deal {
  int tiles;
  int parts;
  int crew;
};

/// Parts are runs of `neighbours`. Each stages the tile anew, so there are as few as keep the
/// device busy. A GPU has a worker for each tile, and a CPU's crews have at most `max_crew`
/// threads.
inline Deal deal(const ExecutionSpace& exec, int tiles, int neighbours, std::int64_t max_crew) {
  const int threads = exec.concurrency();
  if (Traits::gpu) {
    const auto parts = [&](int workers, int least_run) {
      return static_cast<int>(
          std::min(divide_up(workers, std::max(tiles, 1)), divide_up(neighbours, least_run)));
    };
    // Several waves of workers with a neighbour for each lane, or else one wave.
    return {tiles, std::max(parts(threads / 16, Worker::lanes), parts(threads / 128, 8)), tiles};
  }
  auto crew = static_cast<int>(std::clamp<std::int64_t>(max_crew, 1, threads));
  while (threads % crew != 0) --crew;
  return {tiles, threads / crew, crew};
}

struct Item {
  int tile;
  int part;
  int member;  ///< of the crew
};

template <class Body>
struct EachItem {
  /// So that each part's cursor has a cache line.
  static constexpr int cursor_stride = 32;

  Deal deal;
  int* cursors;
  int level;
  std::size_t bytes;
  Body body;

  KOKKOS_FUNCTION void operator()(const TeamMember& team) const {
    auto* const scratch =
        static_cast<double*>(team.team_scratch(level).get_shmem_aligned(bytes, 64));
    const Worker worker(team, 1);
    const int part = team.league_rank() % deal.parts;
    const int member = team.league_rank() / deal.parts;
    if constexpr (Traits::gpu) {
      body(worker, Item{member, part, member}, scratch);
    } else {
      // Moves touch runs of tiles, so a thread takes a few at a time, as it becomes free.
      const int run = 1 + deal.tiles / (64 * deal.crew);
      int* const cursor = cursors + std::int64_t{part} * cursor_stride;
      for (int first = 0; (first = Kokkos::atomic_fetch_add(cursor, run)) < deal.tiles;) {
        for (int tile = first; tile < Kokkos::min(first + run, deal.tiles); ++tile) {
          body(worker, Item{tile, part, member}, scratch);
        }
      }
    }
  }
};

/// Runs body(worker, item, scratch) for each part of each tile, with `words` doubles of scratch.
template <class Body>
void for_each_item(const char* label, const ExecutionSpace& exec, const Deal& deal,
                   std::int64_t words, const Body& body) {
  const std::size_t bytes = words * sizeof(double);
  const int level = bytes <= 30'000 ? 0 : 1;
  if (bytes + 64 > static_cast<std::size_t>(WorkerPolicy::scratch_size_max(1))) {
    throw InvalidArgument("there are too many coordinates or statistics");
  }
  if (deal.tiles == 0) return;
  std::vector<int> cursors(Traits::gpu ? 0 : deal.parts * EachItem<Body>::cursor_stride);
  const auto launch = [&](auto policy) {
    Kokkos::parallel_for(label, policy.set_scratch_size(level, Kokkos::PerTeam(bytes + 64)),
                         EachItem<Body>{deal, cursors.data(), level, bytes, body});
  };
  const int workers = deal.parts * deal.crew;
  if constexpr (Traits::gpu) {
    // With their scratch in main memory, fewer workers with more registers do better.
    using Sparse =
        Kokkos::TeamPolicy<ExecutionSpace, LightWeight, Kokkos::LaunchBounds<Worker::lanes, 12>>;
    if (level > 0) return launch(Sparse(exec, workers, 1, Worker::lanes));
  }
  launch(WorkerPolicy(exec, workers, 1, Worker::lanes));
  if (!cursors.empty()) exec.fence(label);
}

}  // namespace shoal::detail::climb::inline SHOAL_ABI
