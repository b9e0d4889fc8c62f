// Finds where on the globe a value varies most, with the program's defaults.

#include <iostream>
#include <random>
#include <shoal/shoal.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const shoal::ExecutionSpace exec;

  // The depths vary far more north of 40 degrees than elsewhere.
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform;
  std::vector<double> places;
  std::vector<double> depths;
  for (int i = 0; i < 2000; ++i) {
    const double latitude = 60 * uniform(random);
    places.insert(places.end(), {latitude, 60 * uniform(random)});
    depths.push_back((latitude > 40 ? 600 : 30) * uniform(random));
  }

  const shoal::RegionFinder finder(exec, {.fitness = shoal::FitnessKind::variance});
  const shoal::RegionResult result = finder.find(
      {.coordinates = {places, 2}, .columns = {"latitude", "longitude"}, .values = {depths, 1}});
  const int best = result.ranking().front();
  const std::vector<int> regions = result.labels();  // one for each row

  int members = 0;
  int northern = 0;
  for (std::size_t i = 0; i < regions.size(); ++i) {
    members += int{regions[i] == best};
    northern += int{regions[i] == best && places[2 * i] > 40};
  }
  std::cout << northern << " of the " << members << " rows in the best region are northern\n";
  return 2 * northern > members ? 0 : 1;
}
