#include <shoal/detail/clever/scoreboard.hpp>
#include <shoal/detail/solo_team.hpp>

namespace shoal::detail::climb {
namespace {

/// The most words of records in a batch, unless one neighbour needs more.
constexpr std::int64_t batch_words = 1 << 21;

struct Outcome {
  Step step;
  bool improved;
  bool reward_not_finite;
  bool term_out_of_bounds;
};

struct SolutionStorage {
  Vector<int> rows;
  Vector<double> panel;
  Vector<std::int64_t> records;
  Vector<double> rewards;

  /// Keeps the contents.
  void grow(const ExecutionSpace& exec, std::size_t regions, int dims, int width) {
    Kokkos::resize(Kokkos::view_alloc(exec), rows, regions);
    Kokkos::resize(Kokkos::view_alloc(exec), panel, regions * (dims + 1));
    Kokkos::resize(Kokkos::view_alloc(exec), records, regions * width);
    Kokkos::resize(Kokkos::view_alloc(exec), rewards, regions);
  }
  [[nodiscard]] Solution solution(int size, int dims) const {
    return {size, dims, rows.data(), panel.data(), records.data(), rewards.data()};
  }
};

/// A column past the last representative gets the coordinates of some object, and no row.
KOKKOS_FUNCTION void fill_column(const Solution& solution, const Coordinates& coordinates,
                                 int index) {
  int row = index < solution.size ? index : 0;
  if (solution.rows != nullptr) row = solution.rows[row];
  double* const column = solution.column(index);
  for (int k = 0; k < solution.dims; ++k) column[std::int64_t{k} * block] = coordinates(row, k);
  column[std::int64_t{solution.dims} * block] = index < solution.size ? row : int{no_row};
}

void fill_panel(const ExecutionSpace& exec, const Solution& solution,
                const Coordinates& coordinates) {
  Kokkos::parallel_for(
      "shoal::clever::fill_panel", range(exec, round_up(solution.size, block)),
      KOKKOS_LAMBDA(std::int64_t i) { fill_column(solution, coordinates, static_cast<int>(i)); });
}

void draw_moves(const ExecutionSpace& exec, const Sampler& sampler, const Sample& sample,
                const Solution& current, const Ownership& ownership, const Coordinates& coordinates,
                const Batch& batch) {
  for_each_worker(
      "shoal::clever::draw_moves", exec, batch.count,
      KOKKOS_LAMBDA(const Worker& worker, int number) {
        const Move move = batch.fresh ? Move{}
                                      : sampler.draw(worker, sample, number, current.rows,
                                                     current.size, ownership);
        if (worker.leads()) batch.moves[number] = move;
        const int dims = coordinates.dims;
        worker.each(batch.neighbourhood * dims, [&](int i) {
          const int site = i / dims;
          const int k = i % dims;
          batch.site(site, k, dims)[number] =
              site < move.removals ? coordinates(move.removed[site], k) : infinity<double>;
          batch.site(batch.neighbourhood + site, k, dims)[number] =
              site < move.additions ? coordinates(move.added[site], k) : infinity<double>;
        });
        worker.each(batch.neighbourhood, [&](int site) {
          batch.removed_bits[site * batch.site_stride + number] =
              site < move.removals ? static_cast<std::int64_t>(owner_bit(move.removed[site])) : 0;
        });
        for (int r = number * Worker::lanes + worker.lane(); r < current.size;
             r += batch.count * Worker::lanes) {
          batch.column_by_row[current.rows[r]] = r;
        }
        std::int64_t* const records = batch.record(number, 0);
        worker.each(batch.columns * batch.width, [&](int word) { records[word] = 0; });
      });
}

KOKKOS_FUNCTION void copy_neighbour(const SoloTeam& team, const Solution& current,
                                    const Batch& batch, int number, const Coordinates& coordinates,
                                    Solution next) {
  const Neighbour neighbour{current, batch.moves[number]};
  next.size = neighbour.size();
  team.each(neighbour.columns(), [&](int column) {
    const int index = neighbour.index_of(column);
    if (index < 0) return;
    next.rows[index] = neighbour.row_of(column);
    next.rewards[index] = batch.rewards_of(number)[index];
    for (int word = 0; word < batch.width; ++word) {
      next.records[std::int64_t{index} * batch.width + word] = batch.record(number, column)[word];
    }
  });
  team.each(round_up(next.size, block), [&](int index) { fill_column(next, coordinates, index); });
}

void choose_best(const ExecutionSpace& exec, const Solution& current, const Batch& batch,
                 const Coordinates& coordinates, const Solution& next, Outcome* outcome, bool first,
                 double fitness) {
  run_solo(
      "shoal::clever::choose", exec, KOKKOS_LAMBDA(const SoloTeam& team) {
        const double to_beat = first ? fitness : outcome->step.fitness;
        const double best = team.max<double>(batch.count, [&](int n) {
          return Kokkos::isnan(batch.fitness[n]) ? infinity<double> : batch.fitness[n];
        });
        // In doubles, since nvcc 13.0 drops a sign from an unrolled maximum of negated integers.
        const int number = -static_cast<int>(team.max<double>(batch.count, [&](int n) {
          return -static_cast<double>(batch.fitness[n] == best ? n : batch.count);
        }));
        // The reduction gives the lowest finite number if every neighbour is ruled out.
        const bool improves = number < batch.count && best > to_beat;
        if (improves) copy_neighbour(team, current, batch, number, coordinates, next);
        if (!team.leads()) return;
        if (first) *outcome = {{{}, fitness}, false, false, false};
        if (improves) {
          outcome->step = {batch.moves[number], best};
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
  fill_panel(exec, {coordinates.size, coordinates.dims, nullptr, panel.data()}, coordinates);
  return panel;
}

struct Scoreboard::State {
  ExecutionSpace exec;
  Coordinates coordinates;
  Ownership ownership;
  Sampler sampler;
  int neighbourhood;
  int width;
  int max_batch;

  int regions = 0;
  SolutionStorage current{};
  SolutionStorage next{};
  Vector<Move> moves = allocate<Vector<Move>>(exec, "shoal::clever::moves", max_batch);
  // Rows a power of two apart would share one set of a cache.
  Matrix<double> sites =
      zeros<Matrix<double>>(exec, "shoal::clever::sites", 2 * neighbourhood * coordinates.dims,
                            round_up(max_batch, block) + 8);
  Vector<std::int64_t> records{};
  Vector<double> rewards{};
  Vector<double> fitness = allocate<Vector<double>>(exec, "shoal::clever::fitness", max_batch);
  Vector<int> fault = zeros<Vector<int>>(exec, "shoal::clever::fault", 1);
  Vector<int> column_by_row =
      allocate<Vector<int>>(exec, "shoal::clever::columns", coordinates.size);
  Matrix<std::int64_t> removed_bits =
      zeros<Matrix<std::int64_t>>(exec, "shoal::clever::removed", neighbourhood, sites.extent(1));
  Mailbox<Outcome> mailbox{"shoal::clever::outcome"};

  /// Makes room for the neighbours of a solution of `size` regions.
  void hold(int size) {
    regions = size;
    if (size + neighbourhood <= current.rows.extent_int(0)) return;
    const int capacity = round_up(size + size / 2 + neighbourhood, block);
    current.grow(exec, capacity, coordinates.dims, width);
    next.grow(exec, capacity, coordinates.dims, width);
    const std::int64_t columns =
        capacity * std::clamp<std::int64_t>(batch_words / width / capacity, 1, max_batch);
    records = allocate<Vector<std::int64_t>>(exec, "shoal::clever::records", columns * width);
    rewards = allocate<Vector<double>>(exec, "shoal::clever::rewards", columns);
  }

  [[nodiscard]] Batch draw(const Sample& sample, bool fresh) const {
    const int columns = regions + neighbourhood;
    const int room = std::min(max_batch, rewards.extent_int(0) / columns);
    const Batch batch{static_cast<int>(std::min<std::int64_t>(sample.count, room)),
                      neighbourhood,
                      columns,
                      width,
                      fresh,
                      moves.data(),
                      sites.data(),
                      sites.extent_int(1),
                      records.data(),
                      rewards.data(),
                      fitness.data(),
                      fault.data(),
                      removed_bits.data(),
                      column_by_row.data()};
    draw_moves(exec, sampler, sample, current.solution(regions, coordinates.dims), ownership,
               coordinates, batch);
    return batch;
  }
};

Scoreboard::Scoreboard(const ExecutionSpace& exec, const Coordinates& coordinates,
                       const Ownership& ownership, const CleverOptions& options, int width,
                       int max_batch)
    : state_(new State{exec, coordinates, ownership, Sampler(options, coordinates.size),
                       options.neighbourhood, width, std::min(max_batch, 2048)}) {}

Scoreboard::~Scoreboard() = default;

Solution Scoreboard::current() const {
  return state_->current.solution(state_->regions, state_->coordinates.dims);
}

Batch Scoreboard::start(const Rows& representatives) {
  State& s = *state_;
  s.hold(static_cast<int>(representatives.size()));
  from_vector(s.exec, s.current.rows,
              std::vector<int>(representatives.begin(), representatives.end()));
  fill_panel(s.exec, current(), s.coordinates);
  return s.draw({.count = 1}, true);
}

Batch Scoreboard::draw(const Sample& sample) { return state_->draw(sample, false); }

void Scoreboard::choose(const Batch& batch, std::optional<double> fitness) {
  const State& s = *state_;
  choose_best(s.exec, current(), batch, s.coordinates, s.next.solution(0, s.coordinates.dims),
              s.mailbox.slot(), fitness.has_value(), fitness.value_or(0));
}

std::optional<Step> Scoreboard::outcome() {
  State& s = *state_;
  const Outcome outcome = s.mailbox.await(s.exec);
  if (outcome.term_out_of_bounds) {
    throw DataError("a term of the fitness is NaN, or past the bound that its prepare() gave");
  }
  if (outcome.reward_not_finite) throw DataError("the fitness gave a reward that is not finite");
  if (!outcome.improved) return std::nullopt;
  std::swap(s.current, s.next);
  s.hold(s.regions + outcome.step.move.additions - outcome.step.move.removals);
  return outcome.step;
}

std::vector<Standing> standings_of(const ExecutionSpace& exec, const Ownership& ownership,
                                   int objects) {
  const auto standings = allocate<Vector<Standing>>(exec, "shoal::clever::standings", objects);
  Kokkos::parallel_for(
      "shoal::clever::standings", range(exec, objects), KOKKOS_LAMBDA(std::int64_t row) {
        standings(row) = ownership.standing(static_cast<int>(row));
      });
  return to_vector(exec, standings);
}

Vector<int> Scoreboard::labels() const {
  const Solution solution = current();
  const Ownership ownership = state_->ownership;
  const int objects = state_->coordinates.size;
  auto labels = allocate<Vector<int>>(state_->exec, "shoal::labels", objects);
  Kokkos::parallel_for(
      "shoal::clever::labels", range(state_->exec, objects), KOKKOS_LAMBDA(std::int64_t row) {
        labels(row) =
            count_below(solution.rows, solution.size, ownership.owner(static_cast<int>(row)));
      });
  return labels;
}

}  // namespace shoal::detail::climb
