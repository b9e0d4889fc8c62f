// Times whole CLEVER searches, set-up included, and prints one JSON line for each version.
//
//   clever_speed CASE VERSION:ITERATIONS[:paper]...
//
// CASE is earthquakes=FILE[:N:K] (variance of depth), gaussians[:N:D:K] (compactness) or ovals
// (purity). VERSION is engine, loop, incremental or task. K is fixed and P is 100, unless `paper`
// asks for the search options of the paper's table 4.

#include <sys/resource.h>

#include <iomanip>
#include <iostream>
#include <random>
#include <shoal/generate.hpp>
#include <shoal/io/table_reader.hpp>
#include <sstream>

#include "clever_baselines.hpp"

namespace {

using namespace shoal;

std::istringstream fields_of(std::string text) {
  std::ranges::replace(text, ':', ' ');
  std::ranges::replace(text, '=', ' ');
  return std::istringstream(text);
}

template <class F>
void measure(const Matrix<double>& points, F fitness, const CleverOptions& in_paper,
             const std::string& request) {
  const ExecutionSpace exec;
  const int regions = in_paper.initial_regions;
  CleverOptions options =
      request.ends_with(":paper") ? in_paper : CleverOptions{.regions = regions};
  options.neighbourhood = 3;
  std::string version;
  fields_of(request) >> version >> options.max_iterations;
  const std::vector<std::string> baselines = {"loop", "incremental", "task"};
  const auto baseline = std::ranges::find(baselines, version) - baselines.begin();
  if (version != "engine" && baseline == std::ssize(baselines)) {
    throw InvalidArgument("a version is engine, loop, incremental or task");
  }

  exec.fence();
  const Kokkos::Timer timer;
  const std::clock_t started = std::clock();
  CleverModel model;
  if (version == "engine") {
    model.runs = clever(exec, points, Euclidean{}, fitness, options).runs;
  } else {
    baseline::PaperClimber climber(exec, static_cast<baseline::Version>(baseline),
                                   detail::climb::objects_of(exec, as_points(points), Euclidean{}),
                                   Euclidean{}, fitness, options);
    model = search(climber, options, {});
  }
  exec.fence();
  const double seconds = timer.seconds();

  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const bool converged = model.best().state == CleverRun::State::converged;
  std::cout << R"({"version": ")" << version << R"(", "objects": )" << points.extent(0)
            << R"(, "dims": )" << points.extent(1) << R"(, "regions": )" << regions
            << R"(, "iterations": )" << model.iterations() << R"(, "improved": )"
            << model.iterations() - int{converged} << R"(, "neighbours": )" << model.neighbours()
            << std::setprecision(4) << R"(, "seconds": )" << seconds << R"(, "cpu_seconds": )"
            << static_cast<double>(std::clock() - started) / CLOCKS_PER_SEC << R"(, "rate": )"
            << std::llround(static_cast<double>(model.neighbours()) / seconds) << R"(, "peak_mb": )"
            << usage.ru_maxrss * 1024 / 1'000'000 << R"(, "fitness": )" << std::setprecision(17)
            << model.fitness() << "}" << std::endl;
}

/// Draws rows of the catalogue with replacement, and moves each by a Gaussian of 0.05 degrees.
void resample(const std::string& path, const Matrix<double>& places, const Matrix<double>& depths) {
  io::TableReader reader({path}, {.columns = "latitude,longitude,depth"});
  std::vector<double> table;
  for (io::Chunk chunk; reader.next(chunk);) {
    table.insert(table.end(), chunk.values.begin(), chunk.values.end());
  }
  std::mt19937_64 random(1);
  std::normal_distribution<double> jitter(0, 0.05);
  std::vector<double> place;
  std::vector<double> depth;
  while (depth.size() < depths.size()) {
    const double* const row = &table[random() % (table.size() / 3) * 3];
    for (int k = 0; k < 2; ++k) place.push_back(row[k] + jitter(random));
    depth.push_back(row[2]);
  }
  detail::from_vector(ExecutionSpace(), places, place);
  detail::from_vector(ExecutionSpace(), depths, depth);
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::vector<std::string> requests(argv + std::min(argc, 2), argv + argc);
  std::istringstream fields = fields_of(argc > 1 ? argv[1] : "");
  const auto next = [&](int otherwise) {
    int number = 0;
    return fields >> number ? number : otherwise;
  };
  std::string data;
  std::string path;
  fields >> data;
  if (data == "earthquakes" && fields >> path) {
    const Matrix<double> places("places", next(330'561), 2);
    const Matrix<double> depths("depths", places.extent(0), 1);
    resample(path, places, depths);
    const Variance fitness(depths, {.threshold = 1.2, .nu = 2, .beta = 1.4});
    const CleverOptions options{
        .initial_regions = next(50), .samples = 15, .resample = 12, .local = 0};
    for (const std::string& request : requests) measure(places, fitness, options, request);
  } else if (data == "gaussians") {
    const int objects = next(2'910'613);
    const Matrix<double> points("points", objects, next(8));
    generate(ExecutionSpace(), points, {}, {.clusters = 200, .sigma = 0.1});
    const Compactness fitness({.nu = 1.2, .beta = 1.000001});
    const CleverOptions options{
        .initial_regions = next(80), .samples = 5, .resample = 12, .local = 0};
    for (const std::string& request : requests) measure(points, fitness, options, request);
  } else if (data == "ovals") {
    const Matrix<double> points("points", 3359, 2);
    const Vector<int> labels("labels", points.extent(0));
    generate(ExecutionSpace(), points, labels, {.kind = DataKind::ovals});
    const Purity fitness(labels, {.threshold = 0.6, .nu = 1.1, .beta = 1.6});
    const CleverOptions options{.initial_regions = 10, .samples = 100, .resample = 27, .local = 0};
    for (const std::string& request : requests) measure(points, fitness, options, request);
  } else {
    throw InvalidArgument("a case is earthquakes=FILE[:N:K], gaussians[:N:D:K] or ovals");
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
