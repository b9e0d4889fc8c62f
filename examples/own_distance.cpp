// A distance of one's own: times of day, where 23:55 is next to 0:05.

#include <iostream>
#include <shoal/clever.hpp>

struct ClockDistance {
  // One coordinate's term, added to the sum so far.
  KOKKOS_FUNCTION static double add(double sum, double a, double b) {
    const double apart = Kokkos::abs(a - b);
    return sum + Kokkos::min(apart, 24 - apart);
  }
  KOKKOS_FUNCTION static double finish(double sum) { return sum; }
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const shoal::ExecutionSpace exec;

  // Events within an hour of midnight, and within an hour of noon.
  constexpr int events = 402;
  const shoal::Matrix<double> hours("hours", events, 1);
  const auto host_hours = Kokkos::create_mirror_view(hours);
  for (int i = 0; i < events; ++i) {
    host_hours(i, 0) = std::fmod((i < 201 ? 23 : 11) + (i % 201) / 100.0, 24);
  }
  Kokkos::deep_copy(hours, host_hours);

  const auto result = shoal::clever(exec, hours, ClockDistance{}, shoal::Medoids{}, {.regions = 2});

  std::vector<double> centres;
  for (const shoal::Region& region : result.regions) {
    centres.push_back(host_hours(region.representative, 0));
    std::cout << region.size << " events around " << centres.back() << " o'clock\n";
  }
  return centres == std::vector<double>{0, 12} ? 0 : 1;
}
