#pragma once

// Scores the neighbours of a fitness of sums, from the objects that change region.

#include <shoal/detail/clever/fitness_data.hpp>
#include <shoal/detail/clever/formation.hpp>
#include <shoal/detail/clever/neighbour_selector.hpp>
#include <shoal/detail/clever/sum_recorder.hpp>

namespace shoal::detail::climb::inline SHOAL_ABI {

template <class Base, class... Parameters>
Base declarer_of(void (Base::*)(Parameters...) const);

/// Finds the class that declares F's statistics(). The largest kernel is compiled for that class,
/// so fitnesses that inherit statistics() share it.
template <class F>
struct StatisticsOf {
  using type = F;
};
template <class F>
requires requires { declarer_of(&F::statistics); }
struct StatisticsOf<F> {
  using type = decltype(declarer_of(&F::statistics));
};

/// Turns each neighbour's changes into its own records, and rewards the regions that changed.
template <class F>
struct RewardSums {
  F fitness;
  const double* scales;
  Solution current;
  Batch batch;
  int of_weight;
  int min_size;

  KOKKOS_FUNCTION void operator()(const Worker& worker, int number) const {
    const Neighbour neighbour{current.size, batch.edits[number]};
    double* const rewards = batch.rewards_of(number);
    worker.each(neighbour.columns(), [&](int column) {
      const int index = neighbour.index_of(column);
      if (index < 0) return;
      std::int64_t* const record = batch.record(number, column);
      if (!batch.fresh && column < current.size) {
        std::int64_t changes = record[0];
        for (int word = 1; word < batch.width; ++word) changes |= record[word];
        if (changes == 0) {
          rewards[index] = current.rewards[column];
          return;
        }
        for (int word = 0; word < batch.width; ++word) {
          record[word] += current.records[std::int64_t{column} * batch.width + word];
        }
      }
      rewards[index] = record[0] == 0
                           ? double{ruled_out}
                           : earned(checked_reward(fitness.reward(Sums(record, scales, of_weight))),
                                    record[0], min_size);
    });
    if (worker.leads()) batch.fitness[number] = total_reward(rewards, neighbour.size());
  }
};

/// Scores batches of neighbours for a SumFitness. A region's record is its size and its sums.
template <class F>
class SumScorer {
 public:
  SumScorer(F& fitness, const FitnessData& data)
      : exec_(data.exec),
        ranks_(data.ranks),
        host_scales_(agreed_scales(weighted_bounds(fitness.prepare(data), data.weights), data)),
        weights_(data.weights),
        min_size_(data.min_size),
        fitness_(fitness),
        scales_(upload(exec_, "shoal::clever::scales", host_scales_)),
        term_limit_(static_cast<std::int64_t>(2 / data.resolution)) {}

  [[nodiscard]] int width() const { return 1 + static_cast<int>(host_scales_.size()); }
  [[nodiscard]] static int max_batch() { return largest<int>; }

  template <class M>
  void score(const M& metric, const Coordinates& coordinates, const Tiles& tiles,
             const Solution& current, const Batch& batch) {
    using Statistics = typename StatisticsOf<F>::type;
    const Statistics& statistics = fitness_;
    // Workers add to copies of the records, as replicated_sum.hpp describes. The copies after the
    // first may take up to 8 words for each object.
    const std::span<std::int64_t> records(batch.records, batch.record(batch.count, 0));
    const Schedule plan = schedule_batch(
        exec_, tiles, batch, 1 + std::int64_t{8} * coordinates.size / std::ssize(records));
    const int further = plan.replicas - 1;
    if (replicas_.size() < further * records.size()) {
      replicas_ = {};
      replicas_ =
          zeros<Vector<std::int64_t>>(exec_, "shoal::clever::replicas", further * records.size());
    }
    const SumRecorder<Statistics> recorder{statistics, scales_.data(), term_limit_,
                                           replicas_.data(), weights_};
    FormNeighbours<M, SumRecorder<Statistics>>{metric, coordinates, tiles,   current,
                                               batch,  plan,        recorder}
        .launch(exec_);
    if (further > 0) {
      ReplicatedSum::merge(exec_, batch.records, replicas_.data(), further, batch.count,
                           batch.columns * batch.width);
    }
    ranks_.sum(exec_, records);
    for_each_worker(
        "shoal::clever::reward", exec_, batch.count,
        RewardSums<F>{fitness_, scales_.data(), current, batch, of_weight(), min_size_});
  }

  [[nodiscard]] std::vector<double> describe(const std::int64_t* record) const {
    const Sums sums(record, host_scales_.data(), of_weight());
    if constexpr (requires { fitness_.describe(sums); }) {
      return fitness_.describe(sums);
    } else {
      std::vector<double> values;
      for (int s = 0; s + (weights_.are_given ? 2 : 1) < width(); ++s) values.push_back(sums[s]);
      return values;
    }
  }

  [[nodiscard]] double weight_of(const std::int64_t* record) const {
    return Sums(record, host_scales_.data(), of_weight()).size();
  }

 private:
  [[nodiscard]] int of_weight() const { return weights_.are_given ? width() - 2 : -1; }

  ExecutionSpace exec_;
  Communicator ranks_;
  std::vector<double> host_scales_;
  ObjectWeights weights_;
  int min_size_;
  F fitness_;
  Vector<double> scales_;
  std::int64_t term_limit_;
  Vector<std::int64_t> replicas_;
};

}  // namespace shoal::detail::climb::inline SHOAL_ABI
