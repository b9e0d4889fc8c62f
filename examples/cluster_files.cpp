// Saves and loads a result, and carries its stream on with a file as `shoal stream --resume` would.

#include <filesystem>
#include <fstream>
#include <iostream>
#include <shoal/shoal.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const shoal::ExecutionSpace exec;

  const shoal::Matrix<double> rows("rows", 20'000, 2);
  shoal::generate(exec, rows, {}, {.clusters = 3});
  shoal::StreamClusterer clusterer(exec, {"x", "y"});
  clusterer.update(rows);
  shoal::io::save(clusterer.clusters(), clusterer.state(), "result", shoal::io::Existing::replace);
  const shoal::StreamResult loaded = shoal::io::load_clusters("result");

  std::ofstream("more.csv") << "x,y\n0.5,0.5\n0.25,0.75\n";

  shoal::io::StreamRun run(
      {.inputs = {"more.csv"}, .folder = "result", .existing = shoal::io::Existing::resume});
  shoal::StreamClusterer resumed(exec, run.setup(), {});
  run.feed(resumed.sink());
  shoal::StreamResult result = resumed.clusters();
  run.save(result);

  std::cout << result.micro.counts.rows << " rows are in " << std::filesystem::absolute("result")
            << '\n';
  return loaded.cluster_count() == 3 && result.micro.counts.rows == 20'002 ? 0 : 1;
}
