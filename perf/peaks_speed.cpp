// Times all of density peaks on uniform points in device memory: d_c, the decision graph,
// clusters and outliers. Prints one JSON line a case, with the median of the runs after a first.
//
//   peaks_speed POINTS DIMS [POINTS DIMS]...

#include <algorithm>
#include <iostream>
#include <shoal/density_peaks.hpp>

#include "uniform_rows.hpp"

namespace {

/// Returns the median time of at least three runs. It makes more while they take under a tenth of a
/// second in all.
double seconds(const shoal::Matrix<float>& points, const shoal::PeaksOptions& options) {
  shoal::density_peaks(shoal::ExecutionSpace(), points, options);
  std::vector<double> runs;
  for (const Kokkos::Timer all; runs.size() < 3 || all.seconds() < 0.1;) {
    const Kokkos::Timer timer;
    shoal::density_peaks(shoal::ExecutionSpace(), points, options);
    runs.push_back(timer.seconds());
  }
  std::ranges::sort(runs);
  return runs[runs.size() / 2];
}

/// Returns the total bytes that one call allocates, which is a bound on what it holds at once.
std::uint64_t bytes(const shoal::Matrix<float>& points) {
  static std::uint64_t total = 0;
  total = 0;
  Kokkos::Tools::Experimental::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t size) {
        total += size;
      });
  shoal::density_peaks(shoal::ExecutionSpace(), points);
  Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
  return total;
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  for (int i = 1; i + 1 < argc; i += 2) {
    const shoal::Matrix<float> points("points", std::stoi(argv[i]), std::stoi(argv[i + 1]));
    fill_uniform(shoal::ExecutionSpace(), points, 0);
    std::cout << R"({"points": )" << points.extent(0) << R"(, "dims": )" << points.extent(1)
              << R"(, "seconds": )" << seconds(points, {}) << R"(, "paper_rule_seconds": )"
              << seconds(points, {.clusters = 10, .paper_rule = true}) << R"(, "bytes": )"
              << bytes(points) << "}" << std::endl;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
