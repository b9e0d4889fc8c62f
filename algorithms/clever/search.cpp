#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>
#include <shoal/detail/clever/search.hpp>
#include <shoal/detail/message.hpp>
#include <shoal/errors.hpp>
#include <string>

#include "starts.hpp"

namespace shoal::detail::climb {
namespace {

using State = CleverRun::State;

/// A race's first round has this many iterations. Shorter runs say little about where they will
/// end.
constexpr std::int64_t first_round = 10;

/// After its first third, an evolution makes this many runs from the same parents.
constexpr int generation = 4;

class Search {
 public:
  Search(Climber& climber, const CleverOptions& options, const CleverControl& control)
      : climber_(climber),
        options_(options),
        control_(control),
        shards_(shards_of(control.ranks)),
        runners_(control.ranks.spread == Spread::runs ? control.ranks.communicator
                                                      : HostCommunicator()) {
    model_.runs = control.resume;
    check_resumed();
    model_.runs.resize(options.run_count());
  }

  CleverModel run() {
    // Runs of other objects or another fitness are refused before they get into a checkpoint.
    const auto resumed = std::ranges::find_if(model_.runs, &CleverRun::started);
    if (resumed != model_.runs.end()) {
      together(runners_, [&] { hold(static_cast<int>(resumed - model_.runs.begin())); });
    }
    if (options_.race) race();
    if (!options_.evolve || evolve()) advance(options_.max_iterations);
    for (int run = 0; run < options_.run_count(); ++run) {
      if (model_.runs[run].started() && is_better(run, model_.best_run)) model_.best_run = run;
    }
    hold(model_.best_run);
    return model_;
  }

 private:
  /// Takes each run below `end` that can go on to `limit` iterations. Where runs are spread, each
  /// rank takes some.
  void advance(std::int64_t limit, int end = std::numeric_limits<int>::max()) {
    std::vector<int> due;
    for (int number = 0; number < std::min(end, options_.run_count()); ++number) {
      const CleverRun& run = model_.runs[number];
      if (!run.started() || (run.state == State::climbing && run.iterations() < limit)) {
        due.push_back(number);
      }
    }
    std::exception_ptr error = error_of([&] {
      for (int i = runners_.rank(); i < std::ssize(due); i += runners_.size()) climb(due[i], limit);
    });
    // A rank that is done, or has failed, still takes part in the checkpoints of the others.
    while (!meet(true)) {
      const std::exception_ptr later = error_of([&] { control_.checkpoints.save(model_.runs); });
      if (!error) error = later;
    }
    throw_together(runners_, error);
    model_.interrupted = runners_.max_of(model_.interrupted);
  }

  /// Gives all ranks the runs that each has changed. Returns whether all are done. If they are not,
  /// they have met to save a checkpoint.
  bool meet(bool done) {
    runners_.wait_for_all();
    const std::vector<int> own(changed_.begin(), changed_.end());
    changed_.clear();
    for (int rank = 0; rank < runners_.size(); ++rank) {
      for (const int number : runners_.list_of(rank, own)) {
        CleverRun& run = model_.runs[number];
        adopt(runners_, rank, run.representatives, run.history, run.neighbours, run.state);
        if (rank != runners_.rank() && held_ == number) held_ = -1;
      }
    }
    return runners_.min_of(done);
  }

  /// Follows the paper's figure 1 until the run has `limit` iterations.
  void climb(int number, std::int64_t limit) {
    const CleverRun& run = model_.runs[number];
    if (model_.interrupted) return;
    if (!run.started()) select_representatives(number);
    const auto is_stopped = [&] { return control_.proceed && !control_.proceed(number, run); };
    while (run.state == State::climbing && run.iterations() < limit && !model_.interrupted &&
           !pause(is_stopped)) {
      iterate(number);
    }
  }

  /// Makes one iteration. The run changes only at its end, so that a checkpoint or a stop in the
  /// middle finds the run as it was before.
  void iterate(int number) {
    hold(number);
    CleverRun& run = model_.runs[number];
    const std::function<bool()> gives_up = [&] {
      return pause([&] { return control_.must_stop && control_.must_stop(); });
    };
    std::optional<Step> step;
    std::int64_t tried = 0;
    const std::int64_t p = options_.samples;
    const std::int64_t more = p * options_.resample;
    const bool is_short = options_.evolve && !is_last(number);
    for (const std::int64_t count :
         {is_short ? (p + 4) / 5 : p, is_short ? (more + 2) / 3 : more}) {
      if (step || count == 0) break;
      step = climber_.improve({number, run.iterations(), tried, count}, run.fitness(), gives_up);
      if (model_.interrupted) return;
      tried += count;
    }
    run.neighbours += tried;
    run.history.push_back(step ? step->fitness : run.fitness());
    if (step) {
      run.representatives = after(step->move, run.representatives);
    } else {
      run.state = State::converged;
    }
    changed_.insert(number);
  }

  /// Races the runs by successive halving. A round that an earlier search finished has no runs left
  /// to drop.
  void race() {
    std::int64_t length = first_round;
    for (int field = options_.run_count(); field > 1; field = (field + 1) / 2, length *= 2) {
      advance(std::min(length, options_.max_iterations));
      if (model_.interrupted) return;
      std::vector<int> racing;
      for (int run = 0; run < options_.run_count(); ++run) {
        if (model_.runs[run].state != State::dropped) racing.push_back(run);
      }
      std::ranges::sort(racing, [&](int a, int b) { return is_better(a, b); });
      for (std::size_t place = (field + 1) / 2; place < racing.size(); ++place) {
        model_.runs[racing[place]].state = State::dropped;
      }
    }
  }

  /// Makes all runs but the last in generations, each of which has all earlier ones as its parents.
  /// It stops, and returns false, at a parent that has not converged, so that a resumed search can
  /// end as an unbroken one.
  bool evolve() {
    const int last = options_.run_count() - 1;
    for (int end = (last + 3) / 3; parents_ < last; end += generation) {
      advance(options_.max_iterations, std::min(end, last));
      parents_ = std::min(end, last);
      if (std::ranges::count(std::span(model_.runs).first(parents_), State::converged,
                             &CleverRun::state) < parents_)
        return false;
    }
    return true;
  }

  [[nodiscard]] bool is_last(int number) const { return number + 1 == options_.run_count(); }

  [[nodiscard]] Rows start_of(int number, const StartDraws& draw) const {
    if (number == 0 && !control_.start.empty()) return control_.start;
    if (parents_ == 0) {
      // A run seldom ends with far fewer regions than it starts with, so an evolution varies those.
      const int halvings = options_.evolve ? number % 4 : 0;
      const int count =
          std::max(options_.initial_regions >> halvings, std::min(options_.initial_regions, 3));
      return draw_distinct(draw, options_.regions.value_or(count), climber_.objects());
    }
    std::vector<int> order(parents_);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](int a, int b) { return is_better(a, b); });
    std::vector<const Rows*> parents;
    for (const int run : order) parents.push_back(&model_.runs[run].representatives);
    return is_last(number)
               ? *parents.front()
               : offspring_of(parents, draw, climber_.objects(), options_.regions.has_value());
  }

  /// Draws the first representatives. Those that lie at the same place as another are drawn again,
  /// from the objects that lie at no representative's place.
  void select_representatives(int number) {
    StartDraws draw{Random(options_.seed), number};
    Rows rows = start_of(number, draw);
    const std::int64_t wanted = options_.regions.value_or(std::ssize(rows));
    double fitness = climber_.start(rows);
    for (std::size_t reached = 0; std::isinf(fitness);) {
      rows = shards_.joined(climber_.rows_with(Standing::representative));
      const std::int64_t lacking = rows.size() > reached ? wanted - std::ssize(rows) : 0;
      reached = rows.size();
      ++draw.round;
      const Rows own = first_at_random(climber_.rows_with(Standing::apart), lacking, draw);
      std::ranges::copy(first_at_random(shards_.joined(own), lacking, draw),
                        std::back_inserter(rows));
      if (rows.empty()) throw InvalidArgument("the distance from an object to itself must be 0");
      std::ranges::sort(rows);
      fitness = climber_.start(rows);
    }
    if (options_.regions && std::ssize(rows) < wanted) {
      throw DataError(std::to_string(wanted) +
                      " regions need as many distinct objects, and there " +
                      (rows.size() == 1 ? "is 1" : "are " + std::to_string(rows.size())));
    }
    model_.runs[number] = {rows, {fitness}};
    changed_.insert(number);
    held_ = number;
  }

  /// Gives the climber the solution of that run, unless it holds it already.
  void hold(int number) {
    if (held_ == number) return;
    const CleverRun& run = model_.runs[number];
    const double fitness = climber_.start(run.representatives);
    // Another back end may differ by rounding.
    if (!(std::abs(fitness - run.fitness()) <= 1e-6 * std::abs(run.fitness()))) {
      throw DataError("the search to resume was of other objects, or had another fitness");
    }
    model_.runs[number].history.back() = fitness;
    held_ = number;
  }

  /// Ends the search if `is_stopped` says so on any shard, and returns whether it did. Otherwise it
  /// saves a checkpoint if one is due.
  template <class Stopped>
  bool pause(const Stopped& is_stopped) {
    enum Wish : std::uint8_t { go_on, save, stop };
    int wish = go_on;
    together(shards_, [&] {
      if (control_.checkpoints.is_due && control_.checkpoints.is_due()) wish = save;
      if (is_stopped()) wish = stop;
    });
    wish = shards_.max_of(wish);
    if (wish == save) {
      meet(false);
      control_.checkpoints.save(model_.runs);
    }
    model_.interrupted = wish == stop;
    return model_.interrupted;
  }

  [[nodiscard]] bool is_better(int a, int b) const {
    // Rounding must not choose the parents of an evolution.
    const auto key = [&](int run) {
      constexpr int bits = 32;
      const double fitness = model_.runs[run].fitness();
      const double step = std::ldexp(1.0, std::ilogb(std::max(std::abs(fitness), 1e-200)) - bits);
      return options_.evolve ? std::round(fitness / step) * step : fitness;
    };
    return std::pair(key(a), b) > std::pair(key(b), a);
  }

  void check_resumed() const {
    if (std::ssize(model_.runs) > options_.run_count()) {
      throw InvalidArgument("the search to resume has more runs than the restarts asked for");
    }
    for (const CleverRun& run : model_.runs) {
      const Rows& rows = run.representatives;
      if (!run.started()) continue;
      if (rows.empty() || rows.front() < 0 || rows.back() >= climber_.objects() ||
          std::ranges::adjacent_find(rows, std::greater_equal{}) != rows.end() ||
          std::ssize(rows) != options_.regions.value_or(std::ssize(rows))) {
        throw DataError("the search to resume has representatives that do not fit this one");
      }
    }
  }

  Climber& climber_;
  const CleverOptions& options_;
  const CleverControl& control_;
  HostCommunicator shards_;
  HostCommunicator runners_;
  CleverModel model_;
  int held_ = -1;
  int parents_ = 0;        ///< in an evolution, the number of runs in earlier generations
  std::set<int> changed_;  ///< the runs that this rank has changed since the ranks last met
};

}  // namespace

HostCommunicator shards_of(const CleverRanks& ranks) {
  return ranks.spread == Spread::objects ? ranks.communicator : HostCommunicator();
}

Rows after(const Move& move, Rows representatives) {
  for (int r = 0; r < move.removals; ++r) std::erase(representatives, move.removed[r]);
  for (int a = 0; a < move.additions; ++a) {
    representatives.insert(std::ranges::lower_bound(representatives, move.added[a]), move.added[a]);
  }
  return representatives;
}

CleverModel search(Climber& climber, const CleverOptions& options, const CleverControl& control) {
  return Search(climber, options, control).run();
}

}  // namespace shoal::detail::climb
