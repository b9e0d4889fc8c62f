#pragma once

#include <shoal/detail/clever/solution.hpp>
#include <shoal/random.hpp>

namespace shoal::detail::climb {

/// Each object's nearest representative, and its key to it.
struct Ownership {
  const int* positions;  ///< by row
  const int* owners;
  const double* keys;

  [[nodiscard]] KOKKOS_FUNCTION int owner(int row) const { return owners[positions[row]]; }
  [[nodiscard]] KOKKOS_FUNCTION double key(int row) const { return keys[positions[row]]; }
  [[nodiscard]] KOKKOS_FUNCTION Standing standing(int row) const {
    if (owner(row) == row) return Standing::representative;
    return key(row) > 0 ? Standing::apart : Standing::coincident;
  }
};

inline Ownership ownership_of(const Tiles& tiles) {
  return {tiles.positions, tiles.owners[0], tiles.keys[0]};
}

inline namespace SHOAL_ABI {

/// Draws neighbours. A neighbour depends on the seed, its numbers and the solution alone.
class Sampler {
 public:
  Sampler(const CleverOptions& options, int objects)
      : random_(options.seed),
        objects_(objects),
        neighbourhood_(options.neighbourhood),
        local_(options.local) {
    if (options.regions) return;
    const double total = options.insert + options.remove + options.replace;
    insert_ = options.insert / total;
    insert_or_remove_ = (options.insert + options.remove) / total;
  }

  /// Every lane gets the same move. An operator that finds nothing to act on is left out.
  [[nodiscard]] KOKKOS_FUNCTION Move draw(const Worker& worker, const Sample& sample, int neighbour,
                                          const int* representatives, int regions,
                                          const Ownership& ownership) const {
    Draws draws{random_, std::uint64_t(sample.run) << 32U | std::uint64_t(sample.iteration),
                std::uint64_t(sample.first + neighbour) << 8U};
    Move move;
    for (int left = 1 + below(draws.bits(), neighbourhood_); left > 0; --left) {
      const double choice = draws.uniform();
      const bool removes = choice >= insert_;
      const bool adds = !removes || choice >= insert_or_remove_;
      if (removes && regions - move.removals < (adds || move.additions > 0 ? 1 : 2)) continue;

      int removed = removes ? survivor(draws, move, representatives, regions) : no_row;
      int added = no_row;
      if (adds) {
        const bool local = removes && draws.uniform() < local_;
        if (local) added = candidate(worker, draws, move, ownership, removed);
        if (added == no_row) added = candidate(worker, draws, move, ownership, no_row);
        if (added == no_row) continue;
        // A region too small to be hit gives way to that of the object which was.
        if (local) removed = ownership.owner(added);
        if (contains(move.removed, move.removals, removed)) continue;
        insert_in_order(move.added, move.additions, added);
      }
      if (removes) insert_in_order(move.removed, move.removals, removed);
    }
    return move;
  }

 private:
  struct Draws {
    Random random;
    std::uint64_t counter;
    std::uint64_t next;

    KOKKOS_FUNCTION std::uint64_t bits() { return random.bits(counter, next++); }
    KOKKOS_FUNCTION double uniform() { return random.uniform(counter, next++); }
  };

  KOKKOS_FUNCTION static int below(std::uint64_t bits, int end) {
    return static_cast<int>((bits >> 30U) * std::uint64_t(end) >> 34U);
  }

  KOKKOS_FUNCTION static void insert_in_order(int* rows, int& count, int row) {
    int at = count++;
    for (; at > 0 && rows[at - 1] > row; --at) rows[at] = rows[at - 1];
    rows[at] = row;
  }

  /// A representative that the move has not removed yet.
  KOKKOS_FUNCTION static int survivor(Draws& draws, const Move& move, const int* representatives,
                                      int regions) {
    int index = below(draws.bits(), regions - move.removals);
    for (int r = 0; r < move.removals; ++r) index += int{move.removed[r] <= representatives[index]};
    return representatives[index];
  }

  /// An object apart from every representative, in the region of `owner` unless that is no_row.
  /// It is the first such on a walk with a random start and stride, so no list of members is kept.
  KOKKOS_FUNCTION int candidate(const Worker& worker, Draws& draws, const Move& move,
                                const Ownership& ownership, int owner) const {
    constexpr int steps = 1024;
    const std::uint64_t start = draws.bits();
    const std::uint64_t stride = draws.bits();
    for (int first = 0; first < steps; first += Worker::lanes) {
      const int step = first + worker.lane();
      const int row = below(start + step * stride, objects_);
      const bool fits = (owner == no_row || ownership.owner(row) == owner) &&
                        ownership.key(row) > 0 && !contains(move.added, move.additions, row);
      const int hit = worker.least_of_lanes(fits ? step : int{steps});
      if (hit < steps) return below(start + hit * stride, objects_);
    }
    return no_row;
  }

  Random random_;
  int objects_;
  int neighbourhood_;
  double local_;
  double insert_ = 0;
  double insert_or_remove_ = 0;
};

}  // namespace SHOAL_ABI
}  // namespace shoal::detail::climb
