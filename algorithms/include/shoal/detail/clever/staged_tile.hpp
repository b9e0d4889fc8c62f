#pragma once

// Region formation. A worker stages one tile in scratch memory, and finds what moves do to it.

#include <shoal/detail/clever/solution.hpp>

namespace shoal::detail::climb::inline SHOAL_ABI {

/// Rows are held as doubles, so that their packs match those of keys.
using Doubles = Pack<double>;
inline constexpr double nobody = no_row;

/// Calls body(i) for the positions in [0, count) that for_packs() gives this lane, so that the two
/// need no barrier between them.
template <class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_own(const Worker& worker, int count, const Body& body) {
  for (int i = worker.lane(); i < count; i += Worker::lanes) body(i);
}

/// `removed` for the rows that a move removes, and `kept` for the others.
KOKKOS_FORCEINLINE_FUNCTION Doubles if_removed(const Move& move, Doubles rows, Doubles removed,
                                               Doubles kept) {
  for (int r = 0; r < move.removals; ++r) kept = rows == double(move.removed[r]) ? removed : kept;
  return kept;
}

/// The two least keys of one object, with ties to the lowest row.
class NearestTwo {
 public:
  /// Searches the representatives that `move` leaves. coordinate(k) is the object's.
  template <class M, class Coordinate>
  KOKKOS_FUNCTION NearestTwo(const M& metric, const Solution& solution, const Move& move,
                             const Coordinate& coordinate) {
    constexpr int packs = Traits::gpu ? 4 : 2;
    constexpr int step = pack_size<double>;
    with_terms(metric, [&](const auto& m) {
      for (int first = 0; first < solution.size; first += packs * step) {
        const double* const panel = solution.column(first);
        Doubles sums[packs] = {};
        for (int k = 0; k < solution.dims; ++k) {
          const Doubles own = splat<double>(coordinate(k));
          SHOAL_UNROLL
          for (int p = 0; p < packs; ++p) {
            sums[p] = add_packs<double>(m, sums[p], own, load<double>(panel + k * block + p * step));
          }
        }
        SHOAL_UNROLL
        for (int p = 0; p < packs; ++p) {
          const Doubles rows = load<double>(panel + solution.dims * block + p * step);
          const Doubles far = splat(infinity<double>);
          offer(if_removed(move, rows, far, rows < nobody ? sums[p] : far), rows);
        }
      }
    });
  }

  /// Gives the nearest at the first call, and the second nearest at the next.
  template <class Row>
  KOKKOS_FORCEINLINE_FUNCTION void take(double& key, Row& row) {
    key = join_elements<double>(keys_[0], Lesser{});
    const double lowest = join_elements<double>(keys_[0] == key ? rows_[0] : splat(nobody), Lesser{});
    row = static_cast<Row>(lowest);
    keys_[0] = rows_[0] == lowest ? keys_[1] : keys_[0];
    rows_[0] = rows_[0] == lowest ? rows_[1] : rows_[0];
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void offer(Doubles keys, Doubles rows) {
    rows_[1] = keys < keys_[0] ? rows_[0] : (keys < keys_[1] ? rows : rows_[1]);
    keys_[1] = keys < keys_[0] ? keys_[0] : Lesser{}(keys, keys_[1]);
    rows_[0] = keys < keys_[0] ? rows : rows_[0];
    keys_[0] = Lesser{}(keys, keys_[0]);
  }

  Doubles keys_[2] = {splat(infinity<double>), splat(infinity<double>)};
  Doubles rows_[2] = {splat(nobody), splat(nobody)};
};

template <class M>
struct StagedTile {
  const Worker& worker;
  const M& metric;
  const Coordinates& coordinates;
  const Tiles& tiles;
  int number;
  int first;
  int size;
  /// Each object's nearest representative after a move, and its key to it.
  double* keys;
  double* owners;
  double* offered;  ///< the keys to the representative of the last probe()
  double* staged;  ///< for each block of objects, a block of each coordinate

  KOKKOS_FUNCTION static std::int64_t scratch_words(int dims) {
    return (std::int64_t{dims} + 3) * tile_capacity;
  }

  KOKKOS_FUNCTION StagedTile(const Worker& lanes, const M& distance, const Coordinates& objects,
                             const Tiles& all, int tile, double* scratch)
      : worker(lanes),
        metric(distance),
        coordinates(objects),
        tiles(all),
        number(tile),
        first(all.tiles[tile].first),
        size(all.tiles[tile].size),
        keys(scratch),
        owners(scratch + tile_capacity),
        offered(scratch + 2 * tile_capacity),
 staged(scratch + 3 * tile_capacity) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int row(int i) const { return tiles.rows[first + i]; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double* object(int i) const {
    return staged + std::int64_t{i / block} * coordinates.dims * block + i % block;
  }

  KOKKOS_FUNCTION void stage() const {
    if (coordinates.floats.data != nullptr) {
      gather(coordinates.floats);
    } else {
      gather(coordinates.doubles);
    }
  }

  /// A little under the least key that any object of the tile can have to site(k).
  template <class Site>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Doubles bound(const Site& site) const {
    Doubles sum{};
    if (!bounds_boxes(metric)) return sum;
    const int dims = coordinates.dims;
    const double* const box = tiles.boxes + std::int64_t{number} * 2 * dims;
    with_terms(metric, [&](const auto& m) {
      for (int k = 0; k < dims; ++k) {
        const Doubles at = site(k);
        const Doubles corner = Lesser{}(Greater{}(at, splat(box[k])), splat(box[dims + k]));
        sum = add_packs<double>(m, sum, corner, at);
      }
    });
    return sum * (1 - 1e-12);
  }

  /// Gives each object the nearest representative that the move leaves. Returns the greatest key
  /// among those that lose theirs, or -1.
  [[nodiscard]] KOKKOS_FUNCTION double withdraw(const Solution& current, const Move& move) const {
    const double* const key[2] = {tiles.keys[0] + first, tiles.keys[1] + first};
    const int* const owner[2] = {tiles.owners[0] + first, tiles.owners[1] + first};
    double* const new_keys = keys;
    double* const new_owners = owners;
    Doubles worst = splat(-1.0);
    for_packs(worker, size, [&](int i) {
      const Doubles nearest = load<double>(owner[0] + i);
      const Doubles second = load<double>(owner[1] + i);
      const Doubles second_key =
          if_removed(move, second, splat(infinity<double>), load<double>(key[1] + i));
      const Doubles fallen = if_removed(move, nearest, second_key, splat(-1.0));
      store(new_keys + i, fallen < 0 ? load<double>(key[0] + i) : fallen);
      store(new_owners + i, fallen < 0 ? nearest : second);
      worst = Greater{}(fallen, worst);
    });
    const double greatest = worker.max<double>(worst);
    if (greatest == infinity<double>) {
      for_own(worker, size, [&](int i) {
        if (keys[i] == infinity<double>) search(i, current, move).take(keys[i], owners[i]);
      });
    }
    return greatest;
  }

  /// Gives each object its current representative of this rank: 0 for the nearest, or 1.
  KOKKOS_FORCEINLINE_FUNCTION void recall(int rank) const {
    const double* const key = tiles.keys[rank] + first;
    const int* const owner = tiles.owners[rank] + first;
    double* const new_keys = keys;
    double* const new_owners = owners;
    for_packs(worker, size, [&](int i) {
      store(new_keys + i, load<double>(key + i));
      store(new_owners + i, load<double>(owner + i));
    });
  }

  /// Whether a new representative is at least as near to some object as its key in `rivals`.
  [[nodiscard]] KOKKOS_FUNCTION bool probe(int representative, const double* rivals) const {
    Doubles margin{};
    with_terms(metric, [&](const auto& m) { margin = measure(m, representative, rivals); });
    return worker.min<double>(margin) <= 0;
  }

  /// Lets the representative of the last probe() take the objects to which it is nearer.
  KOKKOS_FORCEINLINE_FUNCTION void admit(int representative) const {
    const Doubles row = splat<double>(representative);
    const double* const offers = offered;
    double* const new_keys = keys;
    double* const new_owners = owners;
    for_packs(worker, size, [&](int i) {
      const Doubles offer = load<double>(offers + i);
      const Doubles key = load<double>(new_keys + i);
      const Doubles owner = load<double>(new_owners + i);
      const Doubles if_tied = offer == key ? Lesser{}(row, owner) : owner;
      store(new_owners + i, offer < key ? row : if_tied);
      store(new_keys + i, Lesser{}(offer, key));
    });
  }

  [[nodiscard]] KOKKOS_FUNCTION NearestTwo search(int i, const Solution& solution,
                                                  const Move& move) const {
    const double* const own = object(i);
    return {metric, solution, move, [own](int k) { return own[std::int64_t{k} * block]; }};
  }

 private:
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void gather(const Points<T> points) const {
    // The rows are scattered, so each is a cache miss unless it is asked for well ahead.
    constexpr int ahead = Traits::gpu ? 0 : 48;
    for (int i = worker.lane() - ahead; i < size; i += Worker::lanes) {
      if (i + ahead < size) SHOAL_PREFETCH(points.row(row(i + ahead)));
      if (i < 0) continue;
      const int from = row(i);
      double* const to = object(i);
      SHOAL_PIPELINE
      for (int k = 0; k < points.dims; ++k) to[std::int64_t{k} * block] = points(from, k);
    }
  }

  /// Fills `offered`, and returns the least by which it exceeds `rivals`.
  template <class Adder>
  KOKKOS_FORCEINLINE_FUNCTION Doubles measure(const Adder& adder, int representative,
                                              const double* rivals) const {
    constexpr int step = pack_size<double>;
    constexpr int packs = block / Worker::lanes / step;
    const Coordinates from = coordinates;
    double* const offers = offered;
    Doubles margin = splat(infinity<double>);
    for (int i = worker.lane(), end = size; i < end; i += block) {
      const double* const own = object(i);
      Doubles sums[packs] = {};
      SHOAL_PIPELINE
      for (int k = 0; k < from.dims; ++k) {
        const Doubles at = splat(from(representative, k));
        SHOAL_UNROLL
        for (int p = 0; p < packs; ++p) {
          sums[p] = add_packs<double>(adder, sums[p], load<double>(own + k * block + p * step), at);
        }
      }
      SHOAL_UNROLL
      for (int p = 0; p < packs; ++p) {
        store(offers + i + p * step, sums[p]);
        margin = Lesser{}(sums[p] - load<double>(rivals + i + p * step), margin);
      }
    }
    return margin;
  }
};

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
    body(Worker(team, 1), item, static_cast<double*>(scratch));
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
