// Times the whole online step on float rows in device memory, and prints one JSON line a case.
//
//   online_speed DATA:DIMS:Q:BUFFER[:snapshots][:pinned][:profile][:clusterer]...
//
// DATA is gaussians, uniform or drift. With `pinned`, the rows are in pinned host memory. `profile`
// adds the microseconds of each kernel for a buffer, and of a whole matrix of distances.
// With `clusterer`, the rows go through a StreamClusterer, which always keeps snapshots.

#include <algorithm>
#include <iostream>
#include <shoal/errors.hpp>
#include <shoal/generate.hpp>
#include <shoal/pairwise_distances.hpp>
#include <shoal/stream.hpp>
#include <shoal/stream_clusterer.hpp>
#include <sstream>

#include "kernel_times.hpp"
#include "uniform_rows.hpp"

namespace {

struct Case {
  std::string data;
  int dims = 0;
  shoal::StreamOptions options;
  bool pinned = false;
  bool profile = false;
  bool clusterer = false;
};

Case parse(std::string text) {
  std::ranges::replace(text, ':', ' ');
  Case parsed;
  std::istringstream fields(text);
  fields >> parsed.data >> parsed.dims >> parsed.options.micro_clusters >> parsed.options.buffer;
  if (!fields ||
      (parsed.data != "gaussians" && parsed.data != "uniform" && parsed.data != "drift")) {
    throw shoal::InvalidArgument("a case is gaussians|uniform|drift:DIMS:Q:BUFFER");
  }
  for (std::string extra; fields >> extra;) {
    if (extra == "snapshots") {
      parsed.options.snapshots.emplace();
    } else if (extra == "pinned") {
      parsed.pinned = true;
    } else if (extra == "profile") {
      parsed.profile = true;
    } else if (extra == "clusterer") {
      parsed.clusterer = true;
    } else {
      throw shoal::InvalidArgument(
          "a case may end in :snapshots, :pinned, :profile and :clusterer, but not :" + extra);
    }
  }
  return parsed;
}

void fill(const shoal::ExecutionSpace& exec, const std::string& data,
          const shoal::Matrix<float>& rows, std::int64_t first_row) {
  if (data == "uniform") {
    fill_uniform(exec, rows, first_row);
  } else {
    shoal::GenerateOptions options;
    options.kind = data == "drift" ? shoal::DataKind::drift : shoal::DataKind::gaussians;
    shoal::generate(exec, rows, {}, options, first_row);
  }
  exec.fence();
}

/// Times the matrix of distances among all micro-clusters, which the paper computes for each
/// buffer. Only the second of two runs counts.
double matrix_seconds(const shoal::ExecutionSpace& exec, const shoal::StreamModel& model) {
  const shoal::Matrix<double> centroids = shoal::to_device(exec, model).centroids;
  const shoal::Matrix<double> matrix("matrix", centroids.extent(0), centroids.extent(0));
  Kokkos::Timer timer;
  for (int run = 0; run < 2; ++run) {
    timer.reset();
    shoal::pairwise_distances(exec, centroids, centroids, shoal::SquaredEuclidean(), matrix);
    exec.fence();
  }
  return timer.seconds();
}

/// Times one case and prints its line. Every run takes new rows. The first run holds the k-means
/// start, and is not counted.
void measure(const Case& test) {
  constexpr int runs = 5;
  const shoal::ExecutionSpace exec;
  const int buffer = test.options.buffer;
  const int buffers = std::max(16, std::min(200, 200'000'000 / test.dims / buffer));
  const shoal::Matrix<float> rows("rows", std::size_t(buffers) * buffer, test.dims);
  const Kokkos::View<float**, Kokkos::LayoutRight, Kokkos::SharedHostPinnedSpace> pinned(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "pinned"), test.pinned ? rows.extent(0) : 0,
      test.dims);
  shoal::Stream stream(exec, test.dims, test.options);
  shoal::StreamClusterer clusterer(
      exec, test.dims, {.micro_clusters = test.options.micro_clusters, .buffer = buffer});
  const auto update = [&](const auto& view) {
    test.clusterer ? clusterer.update(view) : stream.update(view);
  };
  shoal::StreamModel model;

  std::vector<double> rates;
  std::size_t least_alive = test.options.micro_clusters;
  std::map<std::string, double> kernel_seconds;
  shoal::StreamCounts warm;
  shoal::StreamCounts counts;
  for (int run = 0; run <= runs; ++run) {
    fill(exec, test.data, rows, run * static_cast<std::int64_t>(rows.extent(0)));
    if (test.pinned) Kokkos::deep_copy(pinned, rows);
    std::optional<KernelTimes> profiler;
    if (test.profile && run > 0) profiler.emplace(kernel_seconds);
    const Kokkos::Timer timer;
    test.pinned ? update(pinned) : update(rows);
    exec.fence();
    const double seconds = timer.seconds();
    profiler.reset();
    model = test.clusterer ? clusterer.state().stream.model : stream.model();
    counts = model.counts;
    if (run == 0) {
      warm = counts;
    } else {
      rates.push_back(static_cast<double>(rows.extent(0)) / seconds);
      least_alive = std::min(least_alive, model.size());
    }
  }
  std::ranges::sort(rates);
  std::cout << R"({"data": ")" << test.data << R"(", "dims": )" << test.dims << R"(, "q": )"
            << test.options.micro_clusters << R"(, "buffer": )" << buffer << R"(, "rate": )"
            << rates[runs / 2] << R"(, "alive": )" << least_alive << R"(, "absorbed": )"
            << static_cast<double>(counts.absorbed - warm.absorbed) /
                   static_cast<double>(counts.rows - warm.rows);
  if (test.profile) {
    for (const auto& [label, seconds] : kernel_seconds) {
      std::cout << ", \"" << label << "\": " << 1e6 * seconds / (runs * buffers);
    }
    std::cout << R"(, "matrix": )" << 1e6 * matrix_seconds(exec, model);
  }
  std::cout << "}" << std::endl;
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  for (int i = 1; i < argc; ++i) measure(parse(argv[i]));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
