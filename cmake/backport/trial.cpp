// Shows that a Kokkos compiles, starts and computes.

#include <Kokkos_Core.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  int total = 0;
  Kokkos::parallel_reduce(
      100, [](int i, int& sum) { sum += i; }, total);
  return total == 4950 ? 0 : 1;
}
