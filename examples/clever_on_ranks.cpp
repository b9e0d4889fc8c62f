// Several ranks make one search. Each holds its own rows, and none holds them all.

#include <iostream>
#include <shoal/clever.hpp>
#include <shoal/generate.hpp>
#include <shoal/mpi.hpp>

namespace {

bool places_every_row(const shoal::HostCommunicator& ranks) {
  constexpr std::int64_t share = 5000;
  const shoal::ExecutionSpace exec;
  const shoal::Matrix<float> rows("rows", share, 3);
  shoal::generate(exec, rows, {}, {.clusters = 5}, ranks.rank() * share);

  const auto result = shoal::clever(exec, rows, shoal::Euclidean{}, shoal::Medoids(),
                                    {.regions = 5, .resample = 2}, {.ranks = {ranks}});

  // The regions are the same on each rank, and the labels are those of its own rows.
  std::int64_t placed = 0;
  for (const shoal::Region& region : result.regions) placed += region.size;
  if (ranks.rank() == 0)
    std::cout << placed << " rows in " << result.regions.size() << " regions\n";
  return placed == share * ranks.size() && result.labels.size() == share;
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  Kokkos::initialize(argc, argv);
  const bool right = places_every_row(shoal::from_mpi(MPI_COMM_WORLD));
  Kokkos::finalize();
  MPI_Finalize();
  return right ? 0 : 1;
}
