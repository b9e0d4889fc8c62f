// A weak hot spot is best drawn by averaging the windows, each by its likelihood. A strong one
// shows its own shape, such as a ring, which cells find by joining and leaving it one at a time.

#include "delineation.hpp"

#include <shoal/random.hpp>

namespace shoal::detail {
namespace {

/// A cell is in the hot spot if it is at least this likely to be. It is under a half, since that
/// gives the greatest expected overlap.
constexpr double least_chance = 0.4;
double knob(const char* n, double d) {
  auto* v = getenv(n);
  return v ? atof(v) : d;
}

CellSet likely_cells(const std::vector<double>& weights, double total) {
  CellSet set(weights.size());
  for (std::size_t c = 0; c < set.size(); ++c) set[c] = weights[c] > least_chance * total;
  return set;
}

}  // namespace

CellSet best_window(const Windows& windows, const std::vector<double>& rewards,
                    const CellSet& taken) {
  const auto best = static_cast<int>(std::ranges::max_element(rewards) - rewards.begin());
  CellSet set(taken.size());
  for (const int cell : windows.cells_of(
           *std::ranges::upper_bound(windows.sweeps, best, {}, &Sweep::end_window), best))
    set[cell] = !taken[cell];
  return set;
}

std::vector<int> connected_parts(const std::vector<std::vector<int>>& neighbours,
                                 const std::vector<int>& groups) {
  std::vector<int> parts(groups.size(), -1);
  for (int start = 0, count = 0; start < std::ssize(groups); ++start) {
    if (groups[start] < 0 || parts[start] >= 0) continue;
    parts[start] = count++;
    for (std::vector<int> open = {start}; !open.empty();) {
      const int cell = open.back();
      open.pop_back();
      for (const int other : neighbours[cell]) {
        if (groups[other] != groups[cell] || parts[other] >= 0) continue;
        parts[other] = parts[cell];
        open.push_back(other);
      }
    }
  }
  return parts;
}

Tally Delineation::tally_of(const CellSet& set) const {
  Tally tally;
  for (std::size_t c = 0; c < set.size(); ++c) tally = set[c] ? tally + tallies[c] : tally;
  return tally;
}

int Delineation::border_of(const CellSet& set) const {
  int links = 0;
  for (std::size_t c = 0; c < set.size(); ++c) {
    for (const int other : neighbours[c]) links += set[c] && !set[other] && !taken[other] ? 1 : 0;
  }
  return links;
}

/// Averages the windows that overlap the best one.
CellSet Delineation::average_window(const std::vector<double>& rewards, const CellSet& best,
                                    double best_reward) const {
  constexpr double negligible = 15;
  std::vector<double> weights(best.size());
  double total = 0;
  for (const Sweep& sweep : windows.sweeps) {
    for (int w = sweep.first_window; w < sweep.end_window; ++w) {
      if (rewards[w] <= std::max(best_reward - negligible, 0.0)) continue;
      const auto cells = windows.cells_of(sweep, w);
      if (std::ranges::none_of(cells, [&](int cell) { return best[cell]; })) continue;
      const double weight = std::exp(rewards[w] - best_reward + windows.windows[w].log_prior);
      total += weight;
      for (const int cell : cells) weights[cell] += taken[cell] ? 0 : weight;
    }
  }
  return likely_cells(weights, total);
}

/// Averages sets from Gibbs sampling, under a prior that charges for each link across the border.
CellSet Delineation::free_form(CellSet set) const {
  const int rounds = knob("ROUNDS", 120);
  const double charge = knob("LAM", 0.35);
  const Random random(seed);
  std::vector<double> counts(set.size());
  Tally tally = tally_of(set);
  double standing = fitness.standing(tally);
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t c = 0; c < set.size(); ++c) {
      int inside = 0;
      int outside = 0;
      for (const int other : neighbours[c]) (set[other] ? inside : outside) += taken[other] ? 0 : 1;
      if (taken[c] || (!set[c] && inside == 0)) continue;
      const Tally changed = set[c] ? tally - tallies[c] : tally + tallies[c];
      const double other = changed.base > fitness.all.base / 2 ? 0 : fitness.standing(changed);
      const double gain =
          other - standing + charge * (set[c] ? outside - inside : inside - outside);
      if (random.uniform(round, c) * (1 + std::exp(-gain)) < 1) {
        set[c] = !set[c];
        tally = changed;
        standing = other;
      }
      if (set[c] && round >= rounds / 2) ++counts[c];
    }
  }
  return likely_cells(counts, rounds / 2.0);
}

CellSet Delineation::operator()(const std::vector<double>& rewards) const {
  const CellSet best = best_window(windows, rewards, taken);
  const double best_reward = std::ranges::max(rewards);

  // Of the free form, only the best part counts. The others are found later if they stand out.
  const CellSet free = free_form(best);
  std::vector<int> groups;
  for (const bool is_in : free) groups.push_back(is_in ? 0 : -1);
  const std::vector<int> parts = connected_parts(neighbours, groups);
  std::vector<Tally> of_part(std::max(std::ranges::max(parts), 0) + 1);
  for (std::size_t c = 0; c < parts.size(); ++c) {
    if (parts[c] >= 0) of_part[parts[c]] = of_part[parts[c]] + tallies[c];
  }
  const auto strongest =
      std::ranges::max_element(of_part, {}, [&](Tally tally) { return fitness.standing(tally); });
  CellSet part;
  for (const int own : parts) part.push_back(own == strongest - of_part.begin());
  // A free form fits some noise too, and the more the longer its border is.
  const double chance_gain = knob("M0", 3) + knob("M1", 0.05) * border_of(part);
  if (fitness.standing(*strongest) > best_reward + chance_gain) return part;

  const CellSet average = average_window(rewards, best, best_reward);
  return fitness.standing(tally_of(average)) > best_reward / 3 ? average : best;
}

}  // namespace shoal::detail
