// Times StreamClusterer::update and an Assigner on a file of floats that is held in device memory,
// as python_speed.py times the Python package. It prints one JSON line of seconds.
//
//   clusterer_speed FILE COLUMNS BUFFER

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <shoal/assign.hpp>
#include <shoal/instances.hpp>
#include <shoal/stream_clusterer.hpp>

namespace {

/// Returns the least time of five runs after a first.
double least_seconds(const std::function<void()>& work) {
  work();
  double least = INFINITY;
  for (int run = 0; run < 5; ++run) {
    const Kokkos::Timer timer;
    work();
    Kokkos::fence();
    least = std::min(least, timer.seconds());
  }
  return least;
}

void measure(const std::string& path, int columns, int buffer) {
  const auto bytes = static_cast<std::streamsize>(std::filesystem::file_size(path));
  const shoal::Matrix<float> rows("rows", bytes / sizeof(float) / columns, columns);
  const auto host = Kokkos::create_mirror_view(rows);
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(host.data()), bytes);
  Kokkos::deep_copy(rows, host);

  const auto step =
      shoal::StepSize::of_stream(buffer, shoal::StreamOptions{}.micro_clusters, columns);
  shoal::StreamClusterer clusterer(shoal::instance_for({}, step), columns, {.buffer = buffer});
  const double update = least_seconds([&] { clusterer.update(rows); });
  shoal::Assigner assigner(shoal::ExecutionSpace(), clusterer.clusters());
  const double assign = least_seconds([&] { std::ignore = assigner(rows); });
  std::cout << R"({"partial_fit": )" << update << R"(, "predict": )" << assign << "}\n";
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc != 4) throw shoal::InvalidArgument("usage: clusterer_speed FILE COLUMNS BUFFER");
  measure(argv[1], std::stoi(argv[2]), std::stoi(argv[3]));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
