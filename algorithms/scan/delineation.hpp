#pragma once

#include "hotspot.hpp"
#include "windows.hpp"

namespace shoal::detail {

/// Says for each cell whether it is in a set.
using CellSet = std::vector<bool>;

/// Draws the border of a hot spot that a scan has detected.
struct Delineation {
  const Windows& windows;
  const std::vector<std::vector<int>>& neighbours;
  /// The cells of earlier hot spots are taken, and their tallies are zero.
  const std::vector<Tally>& tallies;
  const CellSet& taken;
  const Hotspot& fitness;
  int min_size;

  /// Returns the hot spot around the best window. `rewards` has the reward of each.
  [[nodiscard]] CellSet operator()(const std::vector<double>& rewards) const;

  [[nodiscard]] Tally tally_of(const CellSet& set) const;

 private:
  [[nodiscard]] CellSet likely_cells(std::vector<double> chances) const;
  [[nodiscard]] std::vector<double> chances_by_windows(const std::vector<double>& rewards,
                                                       const CellSet& best,
                                                       double best_reward) const;
  [[nodiscard]] std::vector<Tally> smoothed(int rounds) const;
  [[nodiscard]] CellSet strongest_part(const CellSet& set, bool spans_gaps) const;
  [[nodiscard]] CellSet free_form(CellSet set) const;
  [[nodiscard]] int border_of(const CellSet& set) const;
};

/// Returns the cells of the window with the greatest reward.
[[nodiscard]] CellSet best_window(const Windows& windows, const std::vector<double>& rewards,
                                  const CellSet& taken);

}  // namespace shoal::detail
