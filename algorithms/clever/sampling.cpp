// An operator that adds takes the first object that suits it on a walk over the rows, with a random
// start and stride, so no list of members is kept. Each rank looks at the rows of its own shard.

#include "sampling.hpp"

#include <shoal/random.hpp>

namespace shoal::detail::climb {
namespace {

constexpr int most_operators = CleverOptions::max_neighbourhood;
/// A walk takes so many steps in search of an object of one region, and then as many for any.
constexpr int walk_steps = 1024;
constexpr int no_hit = 2 * walk_steps;

template <class T>
KOKKOS_FUNCTION T below(std::uint64_t bits, T end) {
  const auto share = static_cast<double>(static_cast<std::int64_t>(bits >> 11U)) * 0x1p-53;
  return static_cast<T>(share * static_cast<double>(end));
}

/// Returns its place.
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

/// How many of `count` rising rows are below `row`.
KOKKOS_FUNCTION int count_below(const std::int64_t* rows, int count, std::int64_t row) {
  int below = 0;
  for (; count > 1; count -= count / 2) below += rows[below + count / 2 - 1] < row ? count / 2 : 0;
  return below + int{rows[below] < row};
}

struct Operator {
  int removed;  ///< a region, or -1
  bool adds;
  bool local;  ///< whether it adds an object of the region that it removes
  std::uint64_t start;
  std::uint64_t stride;

  [[nodiscard]] KOKKOS_FUNCTION std::int64_t row(std::int64_t step, const RowIndex& index) const {
    return below(start + std::uint64_t(step) % walk_steps * stride, index.rows);
  }
};

/// What chance decides of a neighbour.
struct Plan {
  int count = 0;
  Operator operators[most_operators];
};

struct Planner {
  Random random;
  Sample sample;
  int neighbourhood;
  double local;
  double insert = 0;
  double insert_or_remove = 0;

  KOKKOS_FUNCTION void fill(Plan& plan, int neighbour, int regions) const {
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

/// Ranks join what they have found after each of the first two.
enum class Phase : std::uint8_t { seek, fetch, settle, all };

struct DrawMoves {
  Planner planner;
  Coordinates coordinates;
  RowIndex index;
  Solution current;
  Ownership ownership;
  Batch batch;
  std::int64_t* all_hits;
  double* all_finds;
  Phase phase;

  KOKKOS_FUNCTION void operator()(const Worker& worker, int number) const {
    Plan plan;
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

  /// The first step of the walk that reaches an object of this rank, apart from all
  /// representatives.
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

  KOKKOS_FUNCTION void fetch(const Worker& worker, int object, double* find) const {
    if (worker.leads()) find[0] = object < 0 ? 0 : ownership.region(current, object);
    worker.each(batch.dims, [&](int k) { find[1 + k] = object < 0 ? 0 : coordinates(object, k); });
  }

  /// Every lane comes to the same move. An operator that finds nothing to act on is left out.
  KOKKOS_FUNCTION void settle(const Worker& worker, int number, const Plan& plan,
                              const std::int64_t* hits, double* finds) const {
    Move move;
    Edit edit;
    int sources[most_operators] = {};  // the operator of each addition
    for (int o = 0; o < plan.count; ++o) {
      const Operator& op = plan.operators[o];
      const std::int64_t row = op.row(hits[o], index);
      if (op.adds && (hits[o] == no_hit || contains(move.added, move.additions, row))) continue;
      // A region too small to be hit gives way to that of the object which was.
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
      edit.removed_slots[r] = current.slot_of(edit.removed[r]);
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
        batch.removed_slots[std::int64_t{site} * batch.site_stride + number] =
            site < edit.removals ? edit.removed_slots[site] : -1;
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
  Planner planner{Random(options_.seed), sample, options_.most_operators(), options_.local_share()};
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
