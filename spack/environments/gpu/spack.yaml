# Shoal for a cluster of NVIDIA GPUs, one to a rank. Add the site's MPI and CUDA as externals.
# cuda_arch is 90 for an H100, and 80 for an A100.
spack:
  repos:
    shoal: ../../spack_repo/shoal
  specs:
    - shoal +cuda cuda_arch=90 +mpi +kernels ~openmp
  packages:
    all:
      prefer: [target=x86_64_v3]
  concretizer:
    unify: true
  view: true
