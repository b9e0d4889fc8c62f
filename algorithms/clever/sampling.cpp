// A move is made of *operators*, each of which inserts, removes or replaces a representative. To
// choose an object to add, an operator *walks* over the rows with a random start and stride, and
// takes the first object that suits it. So no list of each region's members is needed. Each rank
// looks only at the rows of its own shard.

#include "sampling.hpp"

#include <shoal/random.hpp>

namespace shoal::detail::climb {
namespace {

constexpr int most_operators = CleverOptions::max_neighbourhood;
/// A walk takes this many steps in search of an object of one region, and then as many in search of
/// any object.
constexpr int walk_steps = 1024;
constexpr int no_hit = 2 * walk_steps;

/// Maps random bits to a number in [0, end).
template <class T>
KOKKOS_FUNCTION T below(std::uint64_t bits, T end) {
  const auto share = static_cast<double>(static_cast<std::int64_t>(bits >> 11U)) * 0x1p-53;
  return static_cast<T>(share * static_cast<double>(end));
}

/// Inserts a value into a sorted array, and returns its index there.
template <class T>
KOKKOS_FUNCTION int insert_in_order(T* values, int& count, T value) {
  int at = count++;
  for (; at > 0 && values[at - 1] > value; --at) values[at] = values[at - 1];
  values[at] = value;
  return at;
}

template <class T>
KOKKOS_FUNCTION bool contains(const T* values, int count, T value) {
  bool found = false;
  for (int i = 0; i < count; ++i) found = found || values[i] == value;
  return found;
}

/// Returns how many of `count` rising rows are below `row`.
KOKKOS_FUNCTION int count_below(const std::int64_t* rows, int count, std::int64_t row) {
  int below = 0;
  for (; count > 1; count -= count / 2) below += rows[below + count / 2 - 1] < row ? count / 2 : 0;
  return below + int{rows[below] < row};
}

struct Operator {
  int removed;  ///< the region whose representative it removes, or -1
  bool adds;
  bool local;  ///< whether it adds an object of the region that it removes
  std::uint64_t start;
  std::uint64_t stride;

  [[nodiscard]] KOKKOS_FUNCTION std::int64_t row(std::int64_t step, const RowIndex& index) const {
    return below(start + std::uint64_t(step) % walk_steps * stride, index.rows);
  }
};

/// Holds a neighbour's operators as the random numbers give them, before any object is looked up.
struct MovePlan {
  int count = 0;
  Operator operators[most_operators];
};

/// Draws a MovePlan from random numbers that depend only on the seed, the run, the iteration and
/// the neighbour's number.
struct MovePlanner {
  Random random;
  Sample sample;
  int neighbourhood;
  double local;
  double insert = 0;
  double insert_or_remove = 0;

  KOKKOS_FUNCTION void fill(MovePlan& plan, int neighbour, int regions) const {
    const std::uint64_t counter =
        std::uint64_t(sample.run) << 32U | std::uint64_t(sample.iteration);
    std::uint64_t next = std::uint64_t(sample.first + neighbour) << 8U;
    int removed[most_operators] = {};
    int removals = 0;
    for (int left = 1 + below(random.bits(counter, next++), neighbourhood); left > 0; --left) {
      const double choice = random.uniform(counter, next++);
      const bool removes = choice >= insert;
      Operator op{-1, !removes || choice >= insert_or_remove, false, 0, 0};
      if (removes) {
        if (removals == regions) continue;
        op.removed = below(random.bits(counter, next++), regions - removals);
        for (int r = 0; r < removals; ++r) op.removed += int{removed[r] <= op.removed};
        insert_in_order(removed, removals, op.removed);
      }
      if (op.adds) {
        op.local = removes && random.uniform(counter, next++) < local;
        op.start = random.bits(counter, next++);
        op.stride = random.bits(counter, next++);
      }
      plan.operators[plan.count++] = op;
    }
  }
};

/// A move is drawn in three phases: `seek` walks to the objects to add, `fetch` reads them, and
/// `settle` builds the move. Several ranks combine their results after each of the first two. A
/// single rank runs `all` in one kernel.
enum class Phase : std::uint8_t { seek, fetch, settle, all };

struct DrawMoves {
  MovePlanner planner;
  Coordinates coordinates;
  RowIndex index;
  Solution current;
  Ownership ownership;
  Batch batch;
  std::int64_t* all_hits;
  double* all_finds;
  Phase phase;

  KOKKOS_FUNCTION void operator()(const Worker& worker, int number) const {
    MovePlan plan;
    if (!batch.fresh) planner.fill(plan, number, current.size);
    std::int64_t* const hits = all_hits + std::int64_t{number} * batch.neighbourhood;
    double* const finds = all_finds + std::int64_t{number} * batch.neighbourhood * (1 + batch.dims);
    for (int o = 0; o < batch.neighbourhood && does(Phase::seek); ++o) {
      const int hit =
          o < plan.count && plan.operators[o].adds ? seek(worker, plan.operators[o]) : int{no_hit};
      if (worker.leads()) hits[o] = hit;
    }
    worker.barrier();
    for (int o = 0; o < batch.neighbourhood && does(Phase::fetch); ++o) {
      fetch(worker, hits[o] == no_hit ? -1 : index.object_at(plan.operators[o].row(hits[o], index)),
            find_of(finds, o));
    }
    if (does(Phase::settle)) settle(worker, number, plan, hits, finds);
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION bool does(Phase wanted) const {
    return phase == wanted || phase == Phase::all;
  }
  [[nodiscard]] KOKKOS_FUNCTION double* find_of(double* finds, int o) const {
    return finds + std::int64_t{o} * (1 + batch.dims);
  }

  /// Returns the first step at which the walk reaches a suitable object of this rank, or no_hit. An
  /// object that coincides with a representative is never suitable.
  [[nodiscard]] KOKKOS_FUNCTION int seek(const Worker& worker, const Operator& op) const {
    for (int first = op.local ? 0 : int{walk_steps}; first < no_hit; first += Worker::lanes) {
      const int step = first + worker.lane();
      const int object = index.object_at(op.row(step, index));
      const bool fits = object >= 0 &&
                        (step >= walk_steps || ownership.region(current, object) == op.removed) &&
                        ownership.key(object) > 0;
      const int hit = worker.least_of_lanes(fits ? step : int{no_hit});
      if (hit < no_hit) return hit;
    }
    return no_hit;
  }

  /// Writes an object's region and coordinates to `find`, or zeros if this rank does not have it.
  KOKKOS_FUNCTION void fetch(const Worker& worker, int object, double* find) const {
    if (worker.leads()) find[0] = object < 0 ? 0 : ownership.region(current, object);
    worker.each(batch.dims, [&](int k) { find[1 + k] = object < 0 ? 0 : coordinates(object, k); });
  }

  /// Builds the move and its edit, with the same result on every lane. An operator that finds
  /// nothing to act on is left out.
  KOKKOS_FUNCTION void settle(const Worker& worker, int number, const MovePlan& plan,
                              const std::int64_t* hits, double* finds) const {
    Move move;
    Edit edit;
    int sources[most_operators] = {};  // the operator of each addition
    for (int o = 0; o < plan.count; ++o) {
      const Operator& op = plan.operators[o];
      const std::int64_t row = op.row(hits[o], index);
      if (op.adds && (hits[o] == no_hit || contains(move.added, move.additions, row))) continue;
      // If the walk missed a small region, the region of the object that it found is replaced
      // instead.
      const int removed = op.local ? static_cast<int>(*find_of(finds, o)) : op.removed;
      if (removed >= current.size) continue;
      if (removed >= 0) {
        const bool empties = !op.adds && current.size + move.additions - edit.removals == 1;
        if (empties || contains(edit.removed, edit.removals, mark_of(removed))) continue;
        insert_in_order(edit.removed, edit.removals, mark_of(removed));
      }
      if (!op.adds) continue;
      const int at = insert_in_order(move.added, move.additions, row);
      for (int a = move.additions - 1; a > at; --a) sources[a] = sources[a - 1];
      sources[at] = o;
    }
    move.removals = edit.removals;
    edit.additions = move.additions;
    for (int r = 0; r < edit.removals; ++r) {
      move.removed[r] = current.rows[index_at(edit.removed[r])];
      edit.removed_ids[r] = current.id_of(edit.removed[r]);
    }
    for (int a = 0; a < edit.additions; ++a) {
      edit.added[a] = count_below(current.rows, current.size, move.added[a]) * mark_step + a;
    }
    if (worker.leads()) {
      batch.moves[number] = move;
      batch.edits[number] = edit;
    }
    fill_sites(worker, number, edit, sources, finds);
    std::int64_t* const records = batch.record(number, 0);
    worker.each(batch.columns * batch.width, [&](int word) { records[word] = 0; });
  }

  KOKKOS_FUNCTION void fill_sites(const Worker& worker, int number, const Edit& edit,
                                  const int* sources, double* finds) const {
    for (int site = 0; site < batch.neighbourhood; ++site) {
      if (worker.leads()) {
        batch.removed_ids[std::int64_t{site} * batch.site_stride + number] =
            site < edit.removals ? edit.removed_ids[site] : -1;
      }
      const double* const point = find_of(finds, sources[site]) + 1;
      worker.each(batch.dims, [&](int k) {
        batch.site(site, k)[number] = batch.point(number, site)[k] =
            site < edit.additions ? point[k] : infinity<double>;
      });
    }
  }
};

}  // namespace

Sampler::Sampler(const ExecutionSpace& exec, const Objects& objects, const CleverOptions& options,
                 int max_batch)
    : exec_(exec),
      objects_(objects),
      options_(options),
      hits_(allocate<Vector<std::int64_t>>(exec, "shoal::clever::hits",
                                           max_batch * options.most_operators())),
      finds_(allocate<Matrix<double>>(exec, "shoal::clever::finds", hits_.size(),
                                      1 + objects.coordinates.dims)) {}

void Sampler::draw(const Sample& sample, const Solution& current, const Ownership& ownership,
                   const Batch& batch) const {
  MovePlanner planner{Random(options_.seed), sample, options_.most_operators(),
                      options_.local_share()};
  if (!options_.regions) {
    const double total = options_.insert + options_.remove + options_.replace;
    planner.insert = options_.insert / total;
    planner.insert_or_remove = (options_.insert + options_.remove) / total;
  }
  const auto launch = [&](Phase phase) {
    for_each_worker("shoal::clever::draw_moves", exec_, batch.count,
                    DrawMoves{planner, objects_.coordinates, objects_.shard.index(), current,
                              ownership, batch, hits_.data(), finds_.data(), phase});
  };
  const Communicator& ranks = objects_.shard.ranks();
  if (ranks.alone()) return launch(Phase::all);
  const std::size_t operators = std::size_t(batch.count) * batch.neighbourhood;
  launch(Phase::seek);
  ranks.min(exec_, std::span(hits_.data(), operators));
  launch(Phase::fetch);
  objects_.shard.share(exec_, {finds_.data(), operators * finds_.extent(1)});
  launch(Phase::settle);
}

}  // namespace shoal::detail::climb
