// Several ranks keep one stream. Each makes its own part of every buffer.

#include <iostream>
#include <shoal/density_peaks.hpp>
#include <shoal/generate.hpp>
#include <shoal/mpi.hpp>
#include <shoal/stream.hpp>

namespace {

bool finds_five_clusters(const shoal::Communicator& ranks) {
  constexpr int share = 8192;
  const shoal::ExecutionSpace exec;
  shoal::Stream stream(exec, 8, {.micro_clusters = 200, .buffer = share * ranks.size()}, {ranks});

  const shoal::Matrix<float> rows("rows", share, 8);
  for (std::int64_t call = 0; call < 10; ++call) {
    shoal::generate(exec, rows, {}, {.clusters = 5}, (call * ranks.size() + ranks.rank()) * share);
    stream.update(rows);
  }

  const auto found = shoal::density_peaks(exec, stream.micro_clusters());  // the same on each rank
  if (ranks.rank() == 0) std::cout << found.centres.size() << " clusters\n";
  return found.centres.size() == 5;
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  Kokkos::initialize(argc, argv);
  const bool right = finds_five_clusters(shoal::Communicator(shoal::from_mpi(MPI_COMM_WORLD)));
  Kokkos::finalize();
  MPI_Finalize();
  return right ? 0 : 1;
}
