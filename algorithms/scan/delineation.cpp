// A weak hot spot is best drawn by averaging the windows, each by its likelihood. A strong one
// shows its own shape, such as a ring, in the smoothed rates of the cells.

#include "delineation.hpp"

namespace shoal::detail {

CellSet best_window(const Windows& windows, const std::vector<double>& rewards,
                    const CellSet& taken) {
  const auto best = static_cast<int>(std::ranges::max_element(rewards) - rewards.begin());
  CellSet set(taken.size());
  for (const int cell : windows.cells_of(
           *std::ranges::upper_bound(windows.sweeps, best, {}, &Sweep::end_window), best))
    set[cell] = !taken[cell];
  return set;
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

/// Returns each cell's chance of being in the hot spot, by the windows that overlap the best one.
std::vector<double> Delineation::chances_by_windows(const std::vector<double>& rewards,
                                                    const CellSet& best, double best_reward) const {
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
  for (double& weight : weights) weight /= total;
  return weights;
}

/// No hot spot is quite an ellipse, so each cell's own tally, and its neighbours', have a say too.
CellSet Delineation::likely_cells(std::vector<double> chances) const {
  constexpr double trust_in_windows = 0.8;
  // A limit of under a half gives the greatest expected overlap.
  constexpr double least_chance = 1.0 / 3;
  Tally likely;
  for (std::size_t c = 0; c < chances.size(); ++c) likely = likely + tallies[c] * chances[c];
  for (std::size_t c = 0; c < chances.size(); ++c) {
    if (chances[c] == 0) continue;
    const Tally without = likely - tallies[c] * chances[c];
    const double evidence = fitness.standing(without + tallies[c]) - fitness.standing(without);
    const double prior = trust_in_windows * chances[c];
    chances[c] = prior / (prior + (1 - prior) * std::exp(-evidence));
  }
  CellSet set(chances.size());
  for (std::size_t c = 0; c < chances.size(); ++c) {
    double around = 0;
    for (const int other : neighbours[c])
      around += chances[other] / static_cast<double>(neighbours[c].size());
    set[c] = !taken[c] && (chances[c] + around) / 2 > least_chance;
  }
  return set;
}

/// Has each cell share its tally with its neighbours, that many times over.
std::vector<Tally> Delineation::smoothed(int rounds) const {
  std::vector<Tally> now = tallies;
  std::vector<Tally> next(now.size());
  for (int round = 0; round < rounds; ++round, now.swap(next)) {
    for (std::size_t c = 0; c < now.size(); ++c) {
      Tally sum = now[c];
      for (const int other : neighbours[c]) sum = sum + now[other];
      const auto count = static_cast<double>(1 + neighbours[c].size());
      next[c] = sum * (1 / count);
    }
  }
  return now;
}

/// Returns the connected part of a set that stands out most. The others are found later if they
/// stand out.
CellSet Delineation::strongest_part(const CellSet& set, bool spans_gaps) const {
  CellSet passable = set;
  for (std::size_t c = 0; c < set.size() && spans_gaps; ++c) {
    for (const int other : neighbours[c]) passable[other] = passable[other] || set[c];
  }
  std::vector<int> parts(set.size(), -1);
  std::pair<double, int> best(0, -2);
  for (int start = 0; start < std::ssize(set); ++start) {
    if (!set[start] || parts[start] >= 0) continue;
    parts[start] = start;
    Tally tally;
    for (std::vector<int> open = {start}; !open.empty();) {
      const int cell = open.back();
      open.pop_back();
      if (set[cell]) tally = tally + tallies[cell];
      for (const int other : neighbours[cell]) {
        if (!passable[other] || parts[other] >= 0) continue;
        parts[other] = start;
        open.push_back(other);
      }
    }
    if (tally.base <= fitness.all.base / 2) best = std::max(best, {fitness.standing(tally), start});
  }
  CellSet part;
  for (std::size_t c = 0; c < set.size(); ++c) part.push_back(set[c] && parts[c] == best.second);
  return part;
}

/// Takes the cells whose smoothed rates are nearer to the rate inside the set than to that outside,
/// and repeats that with the new rates.
CellSet Delineation::free_form(CellSet set) const {
  constexpr int rounds = 6;
  // The smoothing spans enough cells for this log-likelihood ratio, and each round adds about six.
  constexpr double evidence = 4;
  constexpr double cells_of_a_round = 6;
  constexpr double most_smoothing = 30;
  for (int round = 0; round < rounds; ++round) {
    const Tally inside = tally_of(set);
    const double standing = fitness.standing(inside);
    if (standing <= 0) break;
    const Tally outside = fitness.rest - inside;
    const double between = (inside.amount / inside.base + outside.amount / outside.base) / 2;
    const double sign = inside.excess(fitness.rest) > 0 ? 1 : -1;
    const double cells = evidence * static_cast<double>(std::ranges::count(set, true)) / standing;
    const std::vector<Tally> smooth =
        smoothed(static_cast<int>(std::min(std::round(cells / cells_of_a_round), most_smoothing)));
    for (std::size_t c = 0; c < set.size(); ++c)
      set[c] = !taken[c] && sign * (smooth[c].amount - between * smooth[c].base) > 0;
    // Where a cell says little, so does a gap of one or two.
    set = strongest_part(set, cells > cells_of_a_round / 2);
  }
  return set;
}

CellSet Delineation::operator()(const std::vector<double>& rewards) const {
  const CellSet best = best_window(windows, rewards, taken);
  const double best_reward = std::ranges::max(rewards);

  const auto beats = [&](const CellSet& set, double reward) {
    const Tally tally = tally_of(set);
    return tally.objects >= min_size && fitness.standing(tally) > reward;
  };
  CellSet part = free_form(best);
  // A free form fits some noise too, and the more the longer its border is.
  const double chance_gain = 3 + 0.03 * border_of(part);
  if (beats(part, best_reward + chance_gain)) return part;

  const CellSet average = likely_cells(chances_by_windows(rewards, best, best_reward));
  return beats(average, best_reward / 3) ? average : best;
}

}  // namespace shoal::detail
