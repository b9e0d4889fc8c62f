#include <gtest/gtest.h>

#include <shoal/mpi.hpp>

#include "world.hpp"

const shoal::Communicator& shoal::test::world() {
  static const Communicator all(from_mpi(MPI_COMM_WORLD));
  return all;
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  GTEST_FLAG_SET(brief, shoal::test::world().rank() > 0);
  testing::InitGoogleTest(&argc, argv);
  Kokkos::initialize(Kokkos::InitializationSettings().set_disable_warnings(true));
  const int status = RUN_ALL_TESTS();
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
