// Clusters a stream that never leaves the device, and asks what its newest rows looked like.

#include <iostream>
#include <shoal/density_peaks.hpp>
#include <shoal/generate.hpp>
#include <shoal/stream.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const shoal::ExecutionSpace exec;

  shoal::StreamOptions options;
  options.micro_clusters = 200;
  options.snapshots.emplace();  // for windows
  shoal::Stream stream(exec, 8, options);

  // Five Gaussians for a while, and then three others. Any View of float or double will do.
  const shoal::Matrix<float> rows("rows", 10'000, 8);
  for (std::int64_t first = 0; first < 200'000; first += 10'000) {
    const bool early = first < 100'000;
    shoal::generate(exec, rows, {}, {.clusters = early ? 5 : 3, .seed = early ? 1U : 2U}, first);
    stream.update(rows);
  }

  const auto all = shoal::density_peaks(exec, stream.micro_clusters());
  const shoal::Window window = stream.window({.horizon = 50'000});
  const auto recent = shoal::density_peaks(exec, shoal::to_device(exec, window.clusters));

  std::cout << all.centres.size() << " clusters in all, and " << recent.centres.size()
            << " in the rows after " << window.from << '\n';
  return all.centres.size() == 8 && recent.centres.size() == 3 ? 0 : 1;
}
