#include <array>
#include <set>
#include <shoal/detail/clever/neighbour_selector.hpp>
#include <shoal/detail/solo_team.hpp>

#include "sampling.hpp"

namespace shoal::detail::climb {
namespace {

/// The records of a batch take at most this many words, unless one neighbour needs more.
constexpr std::int64_t batch_words = 1 << 21;

/// Tells the host of the best neighbour so far, and of any fault of the fitness.
struct Selection {
  Step step;
  Edit edit;
  bool improved;
  bool reward_not_finite;
  bool term_out_of_bounds;
};

/// Holds the ids that the additions of the next move get.
struct SpareIds {
  int ids[CleverOptions::max_neighbourhood];
};

template <class T>
void grow_to(const ExecutionSpace& exec, Vector<T>& values, std::size_t size) {
  lengthen(exec, values, zeros<Vector<T>>(exec, "shoal::clever::solution", size), values.size());
}

struct SolutionStorage {
  Vector<double> panel;
  Vector<std::int64_t> rows;
  Vector<int> ids;
  Vector<int> marks;
  Vector<std::int64_t> records;
  Vector<double> rewards;

  /// Makes room for this many regions, and keeps the contents.
  void grow(const ExecutionSpace& exec, std::size_t regions, int dims, int width) {
    grow_to(exec, panel, regions * (dims + 1));
    grow_to(exec, rows, regions);
    grow_to(exec, ids, regions);
    grow_to(exec, marks, first_id + regions);
    grow_to(exec, records, regions * width);
    grow_to(exec, rewards, regions);
  }
  [[nodiscard]] Solution solution(int size, int dims) const {
    return {size,       dims,         panel.data(),   rows.data(),
            ids.data(), marks.data(), records.data(), rewards.data()};
  }
};

/// Writes one column of a solution's panel. A column past the last representative still needs the
/// coordinates of some object, and gets nobody_mark.
template <class Coordinate>
KOKKOS_FUNCTION void fill_column(const Solution& solution, int index,
                                 const Coordinate& coordinate) {
  double* const column = solution.column(index);
  for (int k = 0; k < solution.dims; ++k) column[std::int64_t{k} * block] = coordinate(k);
  column[std::int64_t{solution.dims} * block] =
      index < solution.size ? mark_of(index) : int{nobody_mark};
}

void fill_panel(const ExecutionSpace& exec, const Solution& solution, const Coordinates& points) {
  Kokkos::parallel_for(
      "shoal::clever::fill_panel", range(exec, round_up(solution.size, block)),
      KOKKOS_LAMBDA(std::int64_t i) {
        const int index = static_cast<int>(i);
        fill_column(solution, index,
                    [&](int k) { return points(index < points.size ? index : 0, k); });
      });
}

/// Writes neighbour `number` of a batch out as the whole solution `next`.
KOKKOS_FUNCTION void copy_neighbour(const SoloTeam& team, const Solution& current,
                                    const Batch& batch, int number, const SpareIds& spare,
                                    Solution next) {
  const Neighbour neighbour{current.size, batch.edits[number]};
  next.size = neighbour.size();
  team.each(neighbour.columns(), [&](int column) {
    const int index = neighbour.index_of(column);
    const int added = column - current.size;
    const int id = added < 0 ? current.ids[column] : spare.ids[added];
    next.marks[id] = index < 0 ? int{lost_mark} : mark_of(index);
    if (index < 0) return;
    next.ids[index] = id;
    next.rows[index] = added < 0 ? current.rows[column] : batch.moves[number].added[added];
    next.rewards[index] = batch.rewards_of(number)[index];
    const std::int64_t* record = batch.record(number, column);
    if (record[0] == 0) record = current.records + std::int64_t{column} * batch.width;
    for (int word = 0; word < batch.width; ++word) {
      next.records[std::int64_t{index} * batch.width + word] = record[word];
    }
    const double* const point = added < 0 ? current.column(column) : batch.point(number, added);
    fill_column(next, index, [&](std::int64_t k) { return point[added < 0 ? k * block : k]; });
  });
  team.each(round_up(next.size, block) - next.size, [&](int i) {
    fill_column(next, next.size + i, [&](std::int64_t k) { return current.panel[k * block]; });
  });
  team.each(first_id, [&](int id) { next.marks[id] = current.marks[id]; });
}

void choose_best(const ExecutionSpace& exec, const Solution& current, const Batch& batch,
                 const SpareIds& spare, const Solution& next, Selection* outcome, bool first,
                 double fitness, double tolerance) {
  run_solo(
      "shoal::clever::choose", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        const double to_beat = first ? fitness : outcome->step.fitness;
        const double best = team.max<double>(batch.count, [&](int n) {
          return Kokkos::isnan(batch.fitness[n]) ? infinity<double> : batch.fitness[n];
        });
        const double margin = Kokkos::isfinite(best) ? tolerance * Kokkos::abs(best) : 0;
        // This finds the first of the best neighbours. It works in doubles, because nvcc 13.0 drops
        // a sign from an unrolled maximum of negated integers.
        const int number = -static_cast<int>(team.max<double>(batch.count, [&](int n) {
          return -static_cast<double>(batch.fitness[n] >= best - margin ? n : batch.count);
        }));
        // If every neighbour is ruled out, `best` is the lowest finite number, and none matches it.
        const bool improves = number < batch.count && best - 2 * margin > to_beat;
        if (improves) copy_neighbour(team, current, batch, number, spare, next);
        if (!team.leads()) return;
        if (first) *outcome = {{{}, fitness}, {}, false, false, false};
        if (improves) {
          outcome->step = {batch.moves[number], batch.fitness[number]};
          outcome->edit = batch.edits[number];
          outcome->improved = true;
        }
        if (best == infinity<double>) outcome->reward_not_finite = true;
        if (*batch.term_out_of_bounds != 0) outcome->term_out_of_bounds = true;
      });
}

}  // namespace

Vector<double> panel_of(const ExecutionSpace& exec, const Coordinates& coordinates) {
  auto panel = allocate<Vector<double>>(
      exec, "shoal::clever::panel",
      std::size_t(round_up(coordinates.size, block)) * (coordinates.dims + 1));
  fill_panel(exec, {coordinates.size, coordinates.dims, panel.data()}, coordinates);
  return panel;
}

struct NeighbourSelector::State {
  ExecutionSpace exec;
  Objects objects;
  Ownership ownership;
  int neighbourhood;
  int dims;
  int width;
  int max_batch;
  Sampler sampler;
  /// Fitnesses within this share of each other count as equal.
  double tolerance;

  int regions = 0;
  SolutionStorage current{};
  SolutionStorage next{};
  std::set<int> free_ids{};
  Edit last_edit{};
  Vector<Move> moves = allocate<Vector<Move>>(exec, "shoal::clever::moves", max_batch);
  Vector<Edit> edits = allocate<Vector<Edit>>(exec, "shoal::clever::edits", max_batch);
  Matrix<double> points =
      allocate<Matrix<double>>(exec, "shoal::clever::points", max_batch, neighbourhood* dims);
  // The rows are padded, since rows a power of two apart would share one set of a cache.
  Matrix<double> sites = zeros<Matrix<double>>(exec, "shoal::clever::sites", neighbourhood* dims,
                                               round_up(max_batch, block) + 8);
  Matrix<std::int64_t> removed_ids =
      zeros<Matrix<std::int64_t>>(exec, "shoal::clever::removed", neighbourhood, sites.extent(1));
  Vector<std::int64_t> records{};
  Vector<double> rewards{};
  Vector<double> fitness = allocate<Vector<double>>(exec, "shoal::clever::fitness", max_batch);
  Vector<int> fault = zeros<Vector<int>>(exec, "shoal::clever::fault", 1);
  Mailbox<Selection> mailbox{"shoal::clever::outcome"};

  /// Makes room for the neighbours of a solution of `size` regions.
  void hold(int size) {
    regions = size;
    const int held = current.rows.extent_int(0);
    if (size + neighbourhood <= held) return;
    if (size >= index_at(nobody_mark) / 2) throw InvalidArgument("there are too many regions");
    const int capacity = round_up(size + size / 2 + neighbourhood, block);
    current.grow(exec, capacity, dims, width);
    next.grow(exec, capacity, dims, width);
    for (int id = held; id < capacity; ++id) free_ids.insert(first_id + id);
    const std::int64_t columns =
        capacity * std::clamp<std::int64_t>(batch_words / width / capacity, 1, max_batch);
    records = allocate<Vector<std::int64_t>>(exec, "shoal::clever::records", columns * width);
    rewards = allocate<Vector<double>>(exec, "shoal::clever::rewards", columns);
  }

  /// Gives the representatives of the current solution the first ids, and frees the rest.
  void reset_ids() {
    std::vector<int> marks(current.marks.size(), lost_mark);
    marks[filler_id] = filler_mark;
    marks[nobody_id] = nobody_mark;
    std::vector<int> ids;
    free_ids.clear();
    for (int id = first_id; id < std::ssize(marks); ++id) {
      if (id - first_id < regions) {
        marks[id] = mark_of(id - first_id);
        ids.push_back(id);
      } else {
        free_ids.insert(id);
      }
    }
    from_vector(exec, current.ids, ids);
    from_vector(exec, current.marks, marks);
  }

  void apply(const Edit& edit) {
    const Neighbour neighbour{regions, edit};
    last_edit = edit;
    for (int a = 0; a < edit.additions; ++a) {
      last_edit.added[a] = mark_of(neighbour.index_of(regions + a));
      free_ids.erase(free_ids.begin());
    }
    free_ids.insert(edit.removed_ids, edit.removed_ids + edit.removals);
    std::swap(current, next);
    hold(neighbour.size());
  }

  [[nodiscard]] Batch draw(const Sample& sample, bool fresh) const {
    const int columns = regions + neighbourhood;
    const int room = std::min(max_batch, rewards.extent_int(0) / columns);
    const Batch batch{static_cast<int>(std::min<std::int64_t>(sample.count, room)),
                      neighbourhood,
                      dims,
                      columns,
                      width,
                      fresh,
                      moves.data(),
                      edits.data(),
                      points.data(),
                      sites.data(),
                      removed_ids.data(),
                      sites.extent_int(1),
                      records.data(),
                      rewards.data(),
                      fitness.data(),
                      fault.data()};
    sampler.draw(sample, current.solution(regions, dims), ownership, batch);
    return batch;
  }
};

NeighbourSelector::NeighbourSelector(const ExecutionSpace& exec, const Objects& objects,
                                     const Ownership& ownership, const CleverOptions& options,
                                     int width, int max_batch) {
  const int dims = objects.coordinates.dims;
  const auto most = static_cast<int>(std::clamp<std::int64_t>(
      batch_words / 4 / options.most_operators() / dims, 1, std::min(max_batch, 2048)));
  state_ = std::make_unique<State>(State{exec, objects, ownership, options.most_operators(), dims,
                                         width, most, Sampler(exec, objects, options, most),
                                         options.evolve ? 1e-11 : 0});
}

NeighbourSelector::~NeighbourSelector() = default;

Solution NeighbourSelector::current() const {
  return state_->current.solution(state_->regions, state_->dims);
}

Batch NeighbourSelector::start(const Rows& representatives) {
  State& s = *state_;
  s.hold(static_cast<int>(representatives.size()));
  const Matrix<double> points = points_at(s.exec, s.objects, representatives);
  fill_panel(s.exec, current(), Coordinates(as_points(points)));
  from_vector(s.exec, s.current.rows, representatives);
  s.reset_ids();
  return s.draw({.count = 1}, true);
}

Batch NeighbourSelector::draw(const Sample& sample) { return state_->draw(sample, false); }

void NeighbourSelector::choose(const Batch& batch, std::optional<double> fitness) {
  const State& s = *state_;
  SpareIds spare{};
  std::copy_n(s.free_ids.begin(), s.neighbourhood, spare.ids);
  choose_best(s.exec, current(), batch, spare, s.next.solution(0, s.dims), s.mailbox.slot(),
              fitness.has_value(), fitness.value_or(0), s.tolerance);
}

std::optional<Step> NeighbourSelector::outcome() {
  State& s = *state_;
  const Selection outcome = s.mailbox.await(s.exec);
  // All ranks check for faults and compare their fitness, because ranks that came to different
  // solutions would wait for each other for ever.
  std::array<double, 4> worst = {outcome.term_out_of_bounds ? 1.0 : 0.0,
                                 outcome.reward_not_finite ? 1.0 : 0.0, outcome.step.fitness,
                                 -outcome.step.fitness};
  s.objects.shard.ranks().max(std::span<double>(worst));
  if (worst[0] != 0) {
    throw DataError("a term of the fitness is NaN, or past the bound that its prepare() gave");
  }
  if (worst[1] != 0) throw DataError("the fitness gave a reward that is not finite");
  if (worst[2] != -worst[3]) {
    throw InvalidArgument(
        "the ranks disagree on the fitness; they need the same options, rewards and kind of "
        "processor");
  }
  if (!outcome.improved) return std::nullopt;
  s.apply(outcome.edit);
  return outcome.step;
}

const Edit& NeighbourSelector::last_edit() const { return state_->last_edit; }

Rows NeighbourSelector::rows_with(Standing wanted) const {
  const State& s = *state_;
  const Solution solution = current();
  const Ownership ownership = s.ownership;
  const RowIndex index = s.objects.shard.index();
  const int objects = s.objects.coordinates.size;
  const auto standings = allocate<Vector<Standing>>(s.exec, "shoal::clever::standings", objects);
  Kokkos::parallel_for(
      "shoal::clever::standings", range(s.exec, objects), KOKKOS_LAMBDA(std::int64_t i) {
        const int object = static_cast<int>(i);
        const int region = ownership.region(solution, object);
        if (region < solution.size && index.object_at(solution.rows[region]) == object) {
          standings(i) = Standing::representative;
        } else {
          standings(i) = ownership.key(object) > 0 ? Standing::apart : Standing::coincident;
        }
      });
  const std::vector<Standing> found = to_vector(s.exec, standings);
  auto standing = found.begin();
  Rows rows;
  for (const Stretch& stretch : s.objects.shard.stretches()) {
    for (std::int64_t row = stretch.first; row < stretch.first + stretch.count; ++row) {
      if (*standing++ == wanted) rows.push_back(row);
    }
  }
  return rows;
}

Vector<int> NeighbourSelector::labels() const {
  const Solution solution = current();
  const Ownership ownership = state_->ownership;
  const std::int64_t objects = state_->objects.coordinates.size;
  auto labels = allocate<Vector<int>>(state_->exec, "shoal::labels", objects);
  Kokkos::parallel_for(
      "shoal::clever::labels", range(state_->exec, objects), KOKKOS_LAMBDA(std::int64_t object) {
        labels(object) = ownership.region(solution, static_cast<int>(object));
      });
  return labels;
}

}  // namespace shoal::detail::climb
