# Shoal for a cluster of CPU nodes. Add the site's MPI as an external, and name the oldest CPU
# among the compute nodes below: by default Spack builds for the node that it runs on.
spack:
  repos:
    shoal: ../../spack_repo/shoal
  specs:
    - shoal +openmp +mpi +kernels ~cuda
  packages:
    all:
      prefer: [target=x86_64_v3]
    openblas:
      # One pool of threads, shared with Kokkos.
      prefer: [threads=openmp]
  concretizer:
    unify: true
  view: true
