#pragma once

// The *windows* of a scan are circles and ellipses of cells. A *sweep* lists the cells in order of
// their distance from a centre, and its windows are ever longer beginnings of that list.

#include "cells.hpp"

namespace shoal::detail {

struct Sweep {
  int first_cell;
  int first_window;
  int end_window;
};

struct ScanWindow {
  int size;  ///< in cells
  /// Gives each shape and each size the same weight, however many centres and angles it has.
  double log_prior;
};

class Windows {
 public:
  /// The first `elliptic` cells are centres of ellipses as well as of circles. The more there are,
  /// the more centres the large windows have too.
  Windows(const ExecutionSpace& exec, const Cells& among, int elliptic);

  /// Sweep c is the circle around cell c.
  std::vector<Sweep> sweeps;
  std::vector<ScanWindow> windows;
  std::vector<std::int16_t> cells;

  [[nodiscard]] std::span<const std::int16_t> cells_of(const Sweep& sweep, int window) const {
    return std::span(cells).subspan(sweep.first_cell, windows[window].size);
  }
};

}  // namespace shoal::detail
