# Finds the installed Kokkos, and names the Kokkos Kernels target in SHOAL_KERNELS_TARGET.
if(SKBUILD)
  # Under pip, the last place to look is where ./dev has unpacked Debian's Kokkos.
  find_package(Kokkos QUIET PATHS $ENV{XDG_DATA_HOME}/shoal/kokkos-openmp/usr
                                  $ENV{HOME}/.local/share/shoal/kokkos-openmp/usr)
  if(NOT Kokkos_FOUND)
    message(FATAL_ERROR "Kokkos was not found. On Debian 12, run `./dev setup` in a checkout of "
                        "Shoal. Elsewhere, set Kokkos_ROOT to an installation of it.")
  endif()
endif()
find_package(Kokkos REQUIRED)
if(Kokkos_VERSION VERSION_LESS 4.5 OR Kokkos_VERSION VERSION_GREATER_EQUAL 6)
  message(FATAL_ERROR "Shoal needs Kokkos 4.5 to 5.x; ${Kokkos_DIR} has ${Kokkos_VERSION}")
endif()

if(SHOAL_ENABLE_KOKKOS_KERNELS)
  find_package(KokkosKernels QUIET HINTS ${Kokkos_DIR}/..)
  if(TARGET Kokkos::kokkoskernels)
    set(SHOAL_KERNELS_TARGET Kokkos::kokkoskernels)
  elseif(TARGET KokkosKernels::all_libs) # as part of Trilinos
    set(SHOAL_KERNELS_TARGET KokkosKernels::all_libs)
  else()
    message(FATAL_ERROR "Kokkos Kernels was not found. "
                        "Set KokkosKernels_ROOT, or pass -DSHOAL_ENABLE_KOKKOS_KERNELS=OFF.")
  endif()
endif()

# Square roots vectorise only if they need not set errno, and ISO mode would forbid fused
# multiply-adds. Neither option lets the compiler reorder a sum.
set(SHOAL_KERNEL_OPTIONS $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-math-errno -ffp-contract=fast>)
# CLEVER breaks ties between distances that are computed in several places. They have the same bits
# unless a multiply-add is fused in one place and not in another.
set(SHOAL_UNFUSED $<$<CXX_COMPILER_ID:GNU,Clang>:-ffp-contract=off>)
