// Clusters raw rows with the program's defaults, and labels them.

#include <iostream>
#include <shoal/shoal.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const shoal::ExecutionSpace exec;

  // These rows are on the device. Rows on the host, of float or double, would do as well.
  const shoal::Matrix<float> rows("rows", 50'000, 3);
  shoal::generate(exec, rows, {}, {.clusters = 4});

  shoal::StreamClusterer clusterer(exec, {"x", "y", "z"});
  clusterer.update(rows);  // any number of times
  const shoal::StreamResult result = clusterer.clusters();
  const shoal::Labels labels = shoal::assign(exec, result, rows);
  std::cout << result.cluster_count() << " clusters; row 0 is in " << labels.cluster[0] << '\n';

  // Options have the names that they have in the program, and messages go to a function of yours.
  const shoal::Diagnostics print(
      [](shoal::Severity, const std::string& text) { std::cerr << text << '\n'; });
  shoal::StreamClusterer scaled(exec, 3, {.normalize = shoal::Normalization::zscore},
                                {.diagnostics = print});
  scaled.measure(rows);
  scaled.update(rows);
  const shoal::StreamResult recent = scaled.window({.horizon = 10'000}, {.clusters = 2});

  return result.cluster_count() == 4 && recent.cluster_count() == 2 ? 0 : 1;
}
