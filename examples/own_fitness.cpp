// Two fitnesses of one's own. Houses cost more around one spot, and each fitness finds it.

#include <iostream>
#include <random>
#include <shoal/clever.hpp>

// A fitness of sums: regions whose mean price is high.
struct HighMean {
  shoal::Vector<const double> price;
  double highest_price;
  shoal::Reward form{.threshold = 150, .nu = 1, .beta = 1.2};

  // One statistic, and a bound on its terms.
  [[nodiscard]] std::vector<double> prepare(const shoal::FitnessData& /*data*/) const {
    return {highest_price};
  }
  KOKKOS_FUNCTION void statistics(std::int64_t house, shoal::Terms terms) const {
    terms.add(0, price(house));
  }
  [[nodiscard]] KOKKOS_FUNCTION double reward(shoal::Sums sums) const {
    return form.above(sums.mean(0), sums.size());
  }
};

// A fitness of members: regions whose lower quartile is high, which no sum can tell.
struct HighQuartile {
  shoal::Vector<const double> price;
  double highest_price;
  shoal::Reward form{.threshold = 150, .nu = 1, .beta = 1.2};

  [[nodiscard]] KOKKOS_FUNCTION double reward(shoal::Members members) const {
    double quartile = 0;
    for (double step = highest_price / 2; step > 0.5; step /= 2) {
      int cheaper = 0;
      for (int i = 0; i < members.size; ++i) cheaper += price(members.objects[i]) < quartile + step;
      if (4 * cheaper <= members.size) quartile += step;
    }
    return form.above(quartile, members.size);
  }
};

// Returns whether the regions with a reward hold about as many houses as are dear.
bool report(const char* name, const shoal::CleverResult& result, int dear_houses) {
  double found = 0;
  for (const shoal::Region& region : result.regions) {
    if (region.reward > 0) found += static_cast<double>(region.size);
  }
  std::cout << name << ": " << found << " houses in rewarded regions; " << dear_houses
            << " are dear\n";
  return std::abs(found / dear_houses - 1) < 0.4;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const shoal::ExecutionSpace exec;

  constexpr int houses = 2000;
  const shoal::Matrix<double> places("places", houses, 2);
  const shoal::Vector<double> price("price", houses);
  const auto host_places = Kokkos::create_mirror_view(places);
  const auto host_price = Kokkos::create_mirror_view(price);
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform;
  int dear_houses = 0;
  for (int i = 0; i < houses; ++i) {
    for (int k = 0; k < 2; ++k) host_places(i, k) = uniform(random);
    const bool dear = std::hypot(host_places(i, 0) - 0.3, host_places(i, 1) - 0.6) < 0.2;
    host_price(i) = (dear ? 280 : 80) + 40 * uniform(random);
    dear_houses += int{dear};
  }
  Kokkos::deep_copy(places, host_places);
  Kokkos::deep_copy(price, host_price);

  const shoal::CleverOptions options{.samples = 30, .resample = 10};
  const auto by_mean =
      shoal::clever(exec, places, shoal::Euclidean{}, HighMean{price, 320}, options);
  const auto by_quartile =
      shoal::clever(exec, places, shoal::Euclidean{}, HighQuartile{price, 320}, options);
  return report("mean", by_mean, dear_houses) && report("quartile", by_quartile, dear_houses) ? 0
                                                                                              : 1;
}
