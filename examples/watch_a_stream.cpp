// Watches a stream in which a new cluster appears.

#include <iostream>
#include <random>
#include <shoal/shoal.hpp>

namespace {

/// Returns rows that take turns among the first `clusters` points of the diagonal.
std::vector<double> draw(int rows, int clusters) {
  std::mt19937 random(clusters);
  std::normal_distribution<double> noise(0, 0.05);
  std::vector<double> values;
  for (int i = 0; i < 2 * rows; ++i) values.push_back(i / 2 % clusters + noise(random));
  return values;
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const shoal::ExecutionSpace exec;
  const std::vector<double> two = draw(20'000, 2);
  const std::vector<double> three = draw(3000, 3);
  const shoal::RawRows usual(two, 2);
  const shoal::RawRows latest(three, 2);
  std::vector<shoal::ClusterEvent> events;

  shoal::StreamClusterer clusterer(exec, 2, {.half_life = 5000, .track_every = 1000});
  clusterer.observe_periods([&](const shoal::Period& period) {
    events.insert(events.end(), period.events.begin(), period.events.end());
  });
  clusterer.update(usual);
  const shoal::Labels labels = clusterer.watch(latest);  // cluster, score and outlier

  std::cout << "the first row of the new cluster scores " << labels.score[2] << '\n';
  const bool saw_birth = events.size() == 1 && events[0].kind == shoal::EventKind::birth;
  return saw_birth && labels.outlier[2] == 1 && labels.outlier[1] == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
