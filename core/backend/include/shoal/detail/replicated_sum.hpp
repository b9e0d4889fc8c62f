#pragma once

// Many workers add integers to one table of sums. The table has several copies, or *replicas*,
// which are added up afterwards. Each CPU thread writes to a replica of its own with plain adds.
// A GPU has far more workers than replicas, so they add atomically. The scheduler says which
// replica a worker writes to, and since the sums are integers the result is the same either way.

#include <algorithm>
#include <shoal/detail/worker.hpp>

namespace shoal::detail::inline SHOAL_ABI {

struct ReplicatedSum {
  /// Returns how many replicas to allocate for a table of this many words. On a GPU, all replicas
  /// together must fit in the cache.
  static int most_replicas(const ExecutionSpace& exec, std::int64_t words) {
    constexpr std::int64_t budget = Traits::gpu ? 1 << 20 : 1 << 25;
    const int wanted = Traits::gpu ? 16 : exec.concurrency();
    return static_cast<int>(std::clamp<std::int64_t>(budget / words, 1, wanted));
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add(std::int64_t* sum, std::int64_t term) {
    if constexpr (Traits::gpu) {
      Kokkos::atomic_add(sum, term);
    } else {
      *sum += term;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add_pack(std::int64_t* sums, Pack<std::int64_t> terms) {
    if constexpr (Traits::gpu) {
      add(sums, element<std::int64_t>(terms, 0));
    } else {
      store(sums, load<std::int64_t>(sums) + terms);
    }
  }

  /// Makes `greatest` at least as large as `value`.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static void raise(T& greatest, T value) {
    if constexpr (Traits::gpu) {
      Kokkos::atomic_max(&greatest, value);
    } else {
      greatest = Kokkos::max(greatest, value);
    }
  }

  /// Tells whether a reader should pass over a record whose first word counts its terms. A CPU
  /// leaves an empty record in the cache of the core that owns it. A GPU would lose more by waiting
  /// for the count than it saves.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static bool skips(const std::int64_t* record) {
    return !Traits::gpu && record[0] == 0;
  }

  /// Adds `count` further replicas, which follow each other at `others`, to the first, and leaves
  /// them zero. Each replica has `rows` rows of `words` words.
  static void merge(const ExecutionSpace& exec, std::int64_t* first, std::int64_t* others,
                    int count, int rows, int words) {
    Kokkos::parallel_for("shoal::merge_replicas", range(exec, rows),
                         MergeRow{first, others, count, rows, words});
  }

  struct MergeRow {
    std::int64_t* first;
    std::int64_t* others;
    int count;
    int rows;
    int words;

    KOKKOS_FUNCTION void operator()(std::int64_t row) const {
      std::int64_t* const sums = first + row * words;
      for (std::int64_t replica = 0; replica < count; ++replica) {
        std::int64_t* const terms = others + (replica * rows + row) * words;
        for (int word = 0; word < words; ++word) {
          // Most words are zero, and their cache lines can then stay with the replica's thread.
          if (terms[word] == 0) continue;
          sums[word] += terms[word];
          terms[word] = 0;
        }
      }
    }
  };
};

}  // namespace shoal::detail::inline SHOAL_ABI
