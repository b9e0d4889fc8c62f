#pragma once

// This header implements the three parallel versions of the CLEVER paper plainly, as baselines.
// They share the library's search, neighbour sampling, metrics and fitness types, so they visit the
// same solutions as the library's engine.

#include <numeric>
#include <shoal/clever.hpp>

namespace shoal::baseline {

using namespace detail;
using namespace detail::climb;

enum class Version : std::uint8_t {
  loop_level,   ///< one neighbour at a time, with the objects dealt among the threads
  incremental,  ///< the same, but only objects that lose their representative search all others
  task_level,   ///< one neighbour for each thread
};

/// Returns how many of the `count` ascending rows are below `row`.
KOKKOS_FORCEINLINE_FUNCTION int count_below(const int* rows, int count, int row) {
  int below = 0;
  for (; count > 1; count -= count / 2) below += rows[below + count / 2 - 1] < row ? count / 2 : 0;
  return below + int{count == 1 && rows[below] < row};
}

/// Holds the representatives of several solutions, each in ascending order.
struct Solutions {
  Matrix<int> rows;
  Vector<int> sizes;
};

/// Assigns one part of the objects under one solution, and adds them to that part's records.
template <class M, class F>
struct FormAndSum {
  M metric;
  F fitness;
  Coordinates coordinates;
  const double* scales;
  Solutions solutions;
  int first_solution;
  Kokkos::View<std::int64_t****, Kokkos::LayoutRight, MemorySpace> records;
  Vector<int> owners;
  Vector<int> ids;  ///< the id of each object's owner, for the NeighbourSelector
  Vector<double> keys;
  /// For incremental updating, this move leads from the solution of `owners`. Otherwise it is null.
  const Move* move;
  bool keep;  ///< whether to store the owners

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const int parts = records.extent_int(1);
    const int solution = first_solution + static_cast<int>(item / parts);
    const int* const rows = &solutions.rows(solution, 0);
    const int size = solutions.sizes(solution);
    const std::int64_t part = item % parts;
    const int end = static_cast<int>((part + 1) * coordinates.size / parts);
    for (int object = static_cast<int>(part * coordinates.size / parts); object < end; ++object) {
      bool stays = move != nullptr;
      for (int r = 0; stays && r < move->removals; ++r) stays = move->removed[r] != owners(object);
      int owner = stays ? owners(object) : largest<int>;
      double key = stays ? keys(object) : infinity<double>;
      for (int r = 0; r < (stays ? move->additions : size); ++r) {
        const int rival = stays ? static_cast<int>(move->added[r]) : rows[r];
        const double offered = key_between(metric, coordinates, object, coordinates, rival);
        if (offered > key || (offered == key && rival > owner)) continue;
        owner = rival;
        key = offered;
      }
      const int region = count_below(rows, size, owner);
      if (keep) {
        ids(object) = first_id + region;
        owners(object) = owner;
        keys(object) = key;
      }
      std::int64_t* const record = &records(solution, part, region, 0);
      ++record[0];
      const double distance = UsesDistance<F> ? distance_of(metric, key) : 0;
      add_statistics(fitness, object, &distance, Terms(record + 1, 1, scales));
    }
  }
};

template <class F>
struct SumRewards {
  F fitness;
  const double* scales;
  Solutions solutions;
  Kokkos::View<std::int64_t****, Kokkos::LayoutRight, MemorySpace> records;
  Vector<double> totals;

  KOKKOS_FUNCTION void operator()(std::int64_t solution) const {
    for (int region = 0; region < solutions.sizes(solution); ++region) {
      std::int64_t* const record = &records(solution, 0, region, 0);
      for (int part = 1; part < records.extent_int(1); ++part) {
        for (int w = 0; w < records.extent_int(3); ++w)
          record[w] += records(solution, part, region, w);
      }
      totals(solution) += record[0] == 0 ? double{ruled_out} : fitness.reward(Sums(record, scales));
    }
  }
};

template <class M, class F>
class PaperClimber final : public Climber {
 public:
  PaperClimber(const ExecutionSpace& exec, Version version, const Objects& objects, const M& metric,
               F fitness, const CleverOptions& options)
      : exec_(exec),
        version_(version),
        coordinates_(objects.coordinates),
        metric_(metric),
        fitness_(std::move(fitness)),
        positions_("positions", coordinates_.size),
        owners_("owners", coordinates_.size),
        ids_("slots", coordinates_.size),
        keys_("keys", coordinates_.size),
        selector_(exec, objects, {positions_.data(), ids_.data(), keys_.data()}, options, 1,
                  largest<int>) {
    const FitnessData data = fitness_data_of(exec, objects, metric, options);
    scales_ = upload(exec_, "values", scales_for(fitness_.prepare(data), data.resolution));
    std::vector<int> positions(coordinates_.size);
    std::iota(positions.begin(), positions.end(), 0);
    from_vector(exec, positions_, positions);
  }

  [[nodiscard]] std::int64_t objects() const override { return coordinates_.size; }

  double start(const Rows& representatives) override {
    hold(representatives);
    return evaluate({current_}, nullptr, true).front();
  }

  std::optional<Step> improve(const Sample& sample, double fitness,
                              const std::function<bool()>& /*gives_up*/) override {
    std::vector<Move> drawn;
    while (std::ssize(drawn) < sample.count) {
      const Batch batch =
          selector_.draw({sample.run, sample.iteration, sample.first + std::ssize(drawn),
                          sample.count - std::ssize(drawn)});
      for (const Move& move : to_vector(exec_, Vector<Move>(batch.moves, batch.count)))
        drawn.push_back(move);
    }
    const Vector<Move> moves = upload(exec_, "values", drawn);
    std::vector<Rows> neighbours;
    for (const Move& move : drawn) neighbours.push_back(after(move, current_));
    const bool updates = version_ == Version::incremental;
    const std::vector<double> scores =
        evaluate(neighbours, updates ? moves.data() : nullptr, false);

    const auto best = std::max_element(scores.begin(), scores.end()) - scores.begin();
    if (!(scores[best] > fitness)) return std::nullopt;
    hold(neighbours[best]);
    evaluate({current_}, updates ? moves.data() + best : nullptr, true);
    return Step{drawn[best], scores[best]};
  }

  [[nodiscard]] Rows rows_with(Standing standing) const override {
    return selector_.rows_with(standing);
  }

  /// Returns the fitness of each solution. `moves` lead to them from the current one, or are null.
  std::vector<double> evaluate(const std::vector<Rows>& list, const Move* moves, bool keep) const {
    const int count = static_cast<int>(list.size());
    const Solutions solutions = upload_solutions(list);
    const bool by_tasks = version_ == Version::task_level && !keep;
    const int parts = by_tasks ? 1 : std::min(exec_.concurrency(), 64);
    FormAndSum<M, F> form{metric_,
                          fitness_,
                          coordinates_,
                          scales_.data(),
                          solutions,
                          0,
                          decltype(form.records)("records", count, parts, solutions.rows.extent(1),
                                                 1 + scales_.size()),
                          owners_,
                          ids_,
                          keys_,
                          nullptr,
                          keep};
    for (; form.first_solution < (by_tasks ? 1 : count); ++form.first_solution) {
      if (moves != nullptr) form.move = moves + form.first_solution;
      Kokkos::parallel_for("baseline::form", range(exec_, by_tasks ? count : parts), form);
    }
    const Vector<double> totals("totals", count);
    Kokkos::parallel_for("baseline::reward", range(exec_, count),
                         SumRewards<F>{fitness_, scales_.data(), solutions, form.records, totals});
    return to_vector(exec_, totals);
  }

 private:
  void hold(const Rows& representatives) {
    current_ = representatives;
    static_cast<void>(selector_.start(current_));
  }

  [[nodiscard]] Solutions upload_solutions(const std::vector<Rows>& list) const {
    const std::size_t most = current_.size() + CleverOptions::max_neighbourhood;
    std::vector<int> rows(list.size() * most);
    std::vector<int> sizes;
    for (const Rows& solution : list) {
      std::copy(solution.begin(), solution.end(), &rows[sizes.size() * most]);
      sizes.push_back(static_cast<int>(solution.size()));
    }
    Solutions solutions{Matrix<int>("rows", list.size(), most), upload(exec_, "values", sizes)};
    from_vector(exec_, solutions.rows, rows);
    return solutions;
  }

  ExecutionSpace exec_;
  Version version_;
  Coordinates coordinates_;
  M metric_;
  F fitness_;
  Vector<double> scales_;
  Vector<int> positions_;
  Vector<int> owners_;
  Vector<int> ids_;
  Vector<double> keys_;
  NeighbourSelector selector_;  ///< only draws the neighbours
  Rows current_;
};

}  // namespace shoal::baseline
