#pragma once

// CLEVER's options and results, as plain host data. An object is known by its row, from 0.

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <shoal/host_communicator.hpp>
#include <string_view>
#include <vector>

namespace shoal {

struct CleverOptions {
  static constexpr int max_neighbourhood = 8;

  /// k': the representatives that a run starts with, or as many as there are distinct objects.
  int initial_regions = 20;
  /// Holds the number of regions fixed, so that every operator is a replacement.
  std::optional<int> regions;
  /// p: the neighbours of an iteration. If none is better, p * resample more are tried.
  int samples = 100;
  int resample = 20;
  /// A neighbour is from one to this many operators away, each number as likely as the next.
  /// Without it, that is 2.
  std::optional<int> neighbourhood;
  /// For each run.
  std::int64_t max_iterations = 5000;

  /// The weights of the three operators.
  double insert = 0.2;
  double remove = 0.2;
  double replace = 0.6;
  /// The share of replacements that come from the representative's own region. The paper has 0.
  /// Without it, that is 0.5.
  std::optional<double> local;

  /// The number of runs. Without it: 1, or 16 in a race.
  std::optional<int> restarts;
  /// Runs advance together, and the worse half is dropped each time their length doubles.
  bool race = false;
  std::uint64_t seed = 1;

  [[nodiscard]] int most_operators() const { return neighbourhood.value_or(2); }
  [[nodiscard]] double local_share() const { return local.value_or(0.5); }
  [[nodiscard]] int run_count() const { return restarts.value_or(race ? 16 : 1); }

  /// Throws InvalidArgument if a value is out of range.
  void validate() const;
};

/// One hill climb, with all that it takes to carry on.
struct CleverRun {
  enum class State : std::uint8_t { climbing, converged, dropped };

  std::vector<std::int64_t> representatives;  ///< rising; empty until the run has started
  std::vector<double> history;                ///< the fitness at the start and after each iteration
  std::int64_t neighbours = 0;
  State state = State::climbing;

  [[nodiscard]] bool started() const { return !history.empty(); }
  [[nodiscard]] double fitness() const { return history.back(); }
  [[nodiscard]] std::int64_t iterations() const { return started() ? std::ssize(history) - 1 : 0; }

  bool operator==(const CleverRun&) const = default;
};

/// What ranks share out among themselves.
enum class Spread : std::uint8_t {
  objects,  ///< each gives its own, or none
  runs,     ///< each gives all objects, and makes some of the restarts or of a race's runs
};

constexpr auto names_of(Spread /*any*/) {
  return std::array<std::string_view, 2>{"objects", "runs"};
}

/// Consecutive rows.
struct Stretch {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// Ranks that make one search. They call it together with the same options, and each gets the model
/// that one rank would have got. An error in the data or the fitness is thrown on all of them.
struct CleverRanks {
  HostCommunicator communicator;
  Spread spread = Spread::objects;
  /// The rows of this rank's objects, rising. If no rank gives any, they follow in order of rank.
  std::vector<Stretch> rows;
};

struct CleverControl {
  /// The runs of an earlier search of the same objects, with the same fitness, to carry on from.
  std::vector<CleverRun> resume;
  /// Called before each iteration, with a run's number and state. False ends the search: if the
  /// runs are spread, the other ranks first end their runs or their round.
  std::function<bool(int, const CleverRun&)> proceed;
  CleverRanks ranks;
};

struct Region {
  std::int64_t representative = 0;
  std::int64_t size = 0;
  double reward = 0;
  std::vector<double> statistics;  ///< from the fitness's describe(), or else its sums

  bool operator==(const Region&) const = default;
};

struct CleverModel {
  std::vector<CleverRun> runs;
  int best_run = 0;
  bool interrupted = false;     ///< whether CleverControl::proceed ended the search
  std::vector<Region> regions;  ///< of the best run, in the order of their representatives

  [[nodiscard]] const CleverRun& best() const { return runs.at(best_run); }
  [[nodiscard]] double fitness() const { return best().fitness(); }
  /// Over all runs.
  [[nodiscard]] std::int64_t iterations() const;
  [[nodiscard]] std::int64_t neighbours() const;
};

/// The reward max(0, interest - threshold)^nu * size^beta. A fitness fills in what is not given.
struct RewardOptions {
  std::optional<double> threshold;
  std::optional<double> nu;
  std::optional<double> beta;

  void validate() const;
};

}  // namespace shoal
