// Times all of density peaks on uniform points in device memory: d_c, the decision graph,
// clusters and outliers. Prints the median of three runs after a first.
//
//   peaks_speed POINTS DIMS [POINTS DIMS]...

#include <algorithm>
#include <array>
#include <iostream>
#include <shoal/density_peaks.hpp>

#include "uniform_rows.hpp"

namespace {

double milliseconds(const shoal::Matrix<float>& points, const shoal::PeaksOptions& options) {
  std::array<double, 4> runs{};
  for (double& run : runs) {
    const Kokkos::Timer timer;
    shoal::density_peaks(shoal::ExecutionSpace(), points, options);
    run = 1000 * timer.seconds();
  }
  std::sort(runs.begin() + 1, runs.end());
  return runs[2];
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  for (int i = 1; i + 1 < argc; i += 2) {
    const shoal::Matrix<float> points("points", std::stoi(argv[i]), std::stoi(argv[i + 1]));
    fill_uniform(shoal::ExecutionSpace(), points, 0);
    std::cout << argv[i] << " points of " << argv[i + 1] << ": " << milliseconds(points, {})
              << " ms by default, " << milliseconds(points, {.clusters = 10, .paper_rule = true})
              << " ms by the paper's rule" << std::endl;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
