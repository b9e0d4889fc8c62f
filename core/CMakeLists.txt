# Errors, options and host data: what io/ and algorithms/ share. It does not use Kokkos.
add_library(shoal_data cluster_totals.cpp options.cpp scaling.cpp stream_model.cpp stream_state.cpp time_guard.cpp version.cpp)
target_sources(shoal_data PRIVATE clever_model.cpp distinctive_columns.cpp host_communicator.cpp message.cpp)
set_property(SOURCE version.cpp PROPERTY COMPILE_DEFINITIONS SHOAL_VERSION="${PROJECT_VERSION}")
target_include_directories(shoal_data PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(shoal_data PUBLIC cxx_std_20)

find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

add_library(shoal_core cell_search.cpp cells.cpp centre_search.cpp nearest.cpp trials.cpp)
target_include_directories(shoal_core SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR})
target_link_libraries(shoal_core PUBLIC shoal_data Kokkos::kokkos)
target_compile_options(shoal_core PRIVATE ${SHOAL_KERNEL_OPTIONS})
if(SHOAL_ENABLE_KOKKOS_KERNELS)
  target_compile_definitions(shoal_core PRIVATE SHOAL_ENABLE_KOKKOS_KERNELS)
  target_link_libraries(shoal_core PRIVATE ${SHOAL_KERNELS_TARGET})
endif()

# Only this small library is compiled against MPI; the rest is the same with it and without.
if(SHOAL_ENABLE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3 REQUIRED COMPONENTS CXX)
  add_library(shoal_mpi mpi.cpp)
  target_link_libraries(shoal_mpi PUBLIC shoal_data MPI::MPI_CXX)
endif()
