#pragma once

// This header holds CLEVER's options and results, as plain host data. An object is identified by
// its row number, counted from 0.

#include <cstdint>
#include <functional>
#include <optional>
#include <shoal/enum_names.hpp>
#include <shoal/host_communicator.hpp>
#include <vector>

namespace shoal {

struct CleverOptions {
  static constexpr int max_neighbourhood = 8;

  /// A run starts with this many representatives (the paper's k'), or with all distinct objects if
  /// there are fewer.
  int initial_regions = 20;
  /// If this is set, the number of regions stays fixed at it, so every operator is a replacement.
  std::optional<int> regions;
  /// Each iteration tries `samples` neighbours (the paper's p). If none of them is better, it tries
  /// samples * resample more.
  int samples = 100;
  int resample = 20;
  /// A neighbour is made by applying from one to this many operators, where each number is equally
  /// likely. The default is 2.
  std::optional<int> neighbourhood;
  /// Each run stops after at most this many iterations.
  std::int64_t max_iterations = 5000;

  /// These weights set how often each of the three operators is drawn.
  double insert = 0.2;
  double remove = 0.2;
  double replace = 0.6;
  /// This share of the replacements takes the new representative from the old one's own region. The
  /// default is 0.5; the paper's method corresponds to 0.
  std::optional<double> local;

  /// The search makes this many runs. The default is 1, or 16 in a race.
  std::optional<int> restarts;
  /// In a race the runs advance together, and the worse half is dropped each time their length
  /// doubles.
  bool race = false;
  std::uint64_t seed = 1;
  /// In an evolution the runs are short, and most start from a mixture of the best earlier ones.
  /// The last is a full climb from the best of all.
  bool evolve = false;
  /// A region of fewer objects earns no reward. The default is 1.
  std::optional<int> min_size;

  [[nodiscard]] int most_operators() const { return neighbourhood.value_or(2); }
  [[nodiscard]] double local_share() const { return local.value_or(0.5); }
  [[nodiscard]] int run_count() const { return restarts.value_or(race ? 16 : 1); }

  /// Throws InvalidArgument if a value is out of range.
  void validate() const;
};

/// Holds the state of one hill climb, which is enough to resume it.
struct CleverRun {
  enum class State : std::uint8_t { climbing, converged, dropped };

  std::vector<std::int64_t> representatives;  ///< ascending rows; empty until the run has started
  std::vector<double> history;                ///< the fitness at the start and after each iteration
  std::int64_t neighbours = 0;
  State state = State::climbing;

  [[nodiscard]] bool started() const { return !history.empty(); }
  [[nodiscard]] double fitness() const { return history.back(); }
  [[nodiscard]] std::int64_t iterations() const { return started() ? std::ssize(history) - 1 : 0; }

  bool operator==(const CleverRun&) const = default;
};

/// Says how the work of a search is divided among ranks.
enum class Spread : std::uint8_t {
  objects,  ///< each rank supplies its own objects, and may have none
  runs,     ///< each rank supplies all objects, and makes some of the runs
};

constexpr auto names_of(Spread /*any*/) {
  using enum Spread;
  return std::to_array<EnumName<Spread>>({{objects, "objects"}, {runs, "runs"}});
}

/// A Stretch is a range of consecutive rows.
struct Stretch {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// Describes the ranks that share one search. They all call it together with the same options, and
/// each gets the model that a single rank would have got. An error in the data or the fitness is
/// thrown on all of them.
struct CleverRanks {
  HostCommunicator communicator;
  Spread spread = Spread::objects;
  /// Lists the rows of this rank's objects in ascending order. If no rank lists any, the objects
  /// are numbered in order of rank.
  std::vector<Stretch> rows;
};

/// Has a search save its state from time to time, even in the middle of a long iteration. With
/// several ranks, each asks `is_due` for itself, and all call `save` together, with the same state.
template <class State>
struct Checkpoints {
  std::function<bool()> is_due;
  std::function<void(const State&)> save;
};

/// Lets the caller resume a search, watch or stop it, and spread it over ranks.
struct CleverControl {
  /// The search carries on from these runs. They must come from an earlier search of the same
  /// objects with the same fitness.
  std::vector<CleverRun> resume;
  /// The search calls this before each iteration, with a run's number and state. Returning false
  /// ends the search. If the runs are spread over ranks, the other ranks first finish their runs,
  /// or their round of a race.
  std::function<bool(int, const CleverRun&)> proceed;
  CleverRanks ranks;
  /// The search calls this between the batches of a long iteration. Returning true ends the search
  /// as `proceed` does. The iteration is dropped, and a resumed search makes it again.
  std::function<bool()> must_stop;
  /// The runs that it saves are fit for `resume`.
  Checkpoints<std::vector<CleverRun>> checkpoints;
  /// This is empty, or has the weight of each of this rank's objects, in device memory.
  std::span<const double> weights;
  /// If this is not empty, the first run starts from these rows, which must rise.
  std::vector<std::int64_t> start;
};

/// A region consists of the objects that are nearest to one representative.
struct Region {
  std::int64_t representative = 0;
  std::int64_t size = 0;
  double reward = 0;
  std::vector<double> statistics;  ///< from the fitness's describe(), or else its sums
  double weight = 0;  ///< of its objects, which is their number unless they have weights
  /// If the region was tested: how often shuffled data has a region anywhere that is as good.
  std::optional<double> p_value;

  static constexpr double significance_level = 0.05;
  [[nodiscard]] bool stands_out() const { return p_value.value_or(1) <= significance_level; }

  bool operator==(const Region&) const = default;
};

/// Holds the result of a search: every run, and the regions of the best one.
struct CleverModel {
  std::vector<CleverRun> runs;
  int best_run = 0;
  bool interrupted = false;     ///< whether its CleverControl ended the search
  std::vector<Region> regions;  ///< the best run's; clever() lists them in order of representative

  [[nodiscard]] const CleverRun& best() const { return runs.at(best_run); }
  [[nodiscard]] double fitness() const { return best().fitness(); }
  /// These two return totals over all runs.
  [[nodiscard]] std::int64_t iterations() const;
  [[nodiscard]] std::int64_t neighbours() const;
};

/// Sets the parameters of a region's reward, which is max(0, interest - threshold)^nu * size^beta.
/// Each fitness has defaults for those that are not given.
struct RewardOptions {
  std::optional<double> threshold;
  std::optional<double> nu;
  std::optional<double> beta;

  [[nodiscard]] bool any_is_given() const { return threshold || nu || beta; }
  void validate() const;
};

}  // namespace shoal
