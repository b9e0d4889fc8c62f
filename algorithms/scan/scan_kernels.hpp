#pragma once

// These kernels work on a group of *replicates*, which are shuffles of the data, side by side. Each
// cell has a record for each replicate, in the form that Sums reads.

#include <shoal/detail/scheduler.hpp>
#include <shoal/fitness.hpp>
#include <shoal/random.hpp>

#include "windows.hpp"

namespace shoal::detail {

struct CellRecords {
  std::int64_t* words;
  int replicates;
  int width;   ///< of one record
  int stride;  ///< from one cell to the next, which is a whole number of packs
  const double* scales;
  int of_weight;  ///< as Sums takes it

  [[nodiscard]] KOKKOS_FUNCTION std::int64_t* of(int cell, int replicate = 0) const {
    return words + std::int64_t{cell} * stride + std::int64_t{replicate} * width;
  }
};

/// Permutes the numbers below `count` by a Feistel network, so that no list of them is needed.
struct Shuffle {
  Random random;
  int count;
  int side;  ///< its square is at least `count`

  [[nodiscard]] KOKKOS_FUNCTION int operator()(int replicate, int number) const {
    constexpr int rounds = 4;
    // The top bits keep these counters apart from those of the search.
    const std::uint64_t counter = (std::uint64_t{3} << 62U) + std::uint64_t(replicate) * rounds;
    do {
      int left = number / side;
      int right = number % side;
      for (int round = 0; round < rounds; ++round) {
        const int sum =
            left + static_cast<int>((random.bits(counter + round, right) >> 32U) * side >> 32U);
        left = right;
        right = sum < side ? sum : sum - side;
      }
      number = left * side + right;
    } while (number >= count);
    return number;
  }
};

/// Says which objects each cell sums: those at the places from starts[cell] to starts[cell + 1].
struct CellMembers {
  const int* starts;
  const int* order;  ///< gives the object at each place; if it is null, the shuffle does
  Shuffle shuffle;
  int first_replicate;
  ObjectWeights weights;
};

template <class F>
struct SumCells {
  F fitness;
  CellMembers members;
  CellRecords records;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const auto cell = static_cast<int>(item / records.replicates);
    const auto replicate = static_cast<int>(item % records.replicates);
    std::int64_t* const record = records.of(cell, replicate);
    record[0] = members.starts[cell + 1] - members.starts[cell];
    for (int place = members.starts[cell]; place < members.starts[cell + 1]; ++place) {
      const int object = members.order != nullptr
                             ? members.order[place]
                             : members.shuffle(members.first_replicate + replicate, place);
      const Terms terms(record + 1, 1, records.scales, members.weights[object]);
      fitness.statistics(object, terms);
      if (records.of_weight >= 0) terms.add(records.of_weight, 1);
    }
  }
};

/// Says how the rewards of all windows become one number, by which data is compared with shuffles.
enum class ScanStatistic : std::uint8_t {
  greatest,
  /// For rewards that are log-likelihood ratios: the logarithm of the mean ratio, by the prior.
  average
};

struct SweepJob {
  const Sweep* sweeps;
  const ScanWindow* windows;
  const std::int16_t* cells;
  CellRecords records;
  int min_size;
  ScanStatistic statistic;
  double* of_sweep;   ///< gets the statistic of each sweep, for each replicate
  double* of_window;  ///< unless it is null, this gets the reward of each window
};

template <class F>
struct RewardWindows {
  F fitness;
  SweepJob job;

  KOKKOS_FUNCTION void operator()(const Worker& worker, Task task, double* scratch) const {
    const CellRecords& records = job.records;
    const Sweep sweep = job.sweeps[task.first];
    auto* const sums = reinterpret_cast<std::int64_t*>(scratch);
    double* const greatest = scratch + records.stride;
    double* const total = greatest + records.replicates;
    worker.each(records.replicates, [&](int r) { greatest[r] = -infinity<double>, total[r] = 0; });
    for (int w = sweep.first_window, taken = 0; w < sweep.end_window; ++w) {
      const ScanWindow window = job.windows[w];
      for_packs(worker, records.stride, [&](int k) {
        Pack<std::int64_t> sum = taken == 0 ? Pack<std::int64_t>{} : load<std::int64_t>(sums + k);
        for (int c = taken; c < window.size; ++c)
          sum += load<std::int64_t>(records.of(job.cells[sweep.first_cell + c]) + k);
        store(sums + k, sum);
      });
      taken = window.size;
      worker.barrier();
      worker.each(records.replicates, [&](int r) {
        const std::int64_t* const record = sums + std::int64_t{r} * records.width;
        const double reward = record[0] < job.min_size
                                  ? -infinity<double>
                                  : fitness.reward(Sums(record, records.scales, records.of_weight));
        if (job.of_window != nullptr) job.of_window[w] = reward;
        include(reward, window, greatest[r], total[r]);
      });
    }
    worker.each(records.replicates, [&](int r) {
      job.of_sweep[std::int64_t{task.first} * records.replicates + r] =
          greatest[r] + (total[r] > 0 ? Kokkos::log(total[r]) : 0);
    });
  }

 private:
  /// `total` sums exponentials, each relative to the greatest.
  KOKKOS_FUNCTION void include(double reward, const ScanWindow& window, double& greatest,
                               double& total) const {
    if (job.statistic == ScanStatistic::greatest) {
      greatest = Kokkos::max(greatest, reward);
    } else if (reward > 0) {
      const double term = reward + window.log_prior;
      const double ratio = Kokkos::exp(-Kokkos::abs(term - greatest));
      total = term > greatest ? total * ratio + 1 : total + ratio;
      greatest = Kokkos::max(greatest, term);
    }
  }
};

}  // namespace shoal::detail
