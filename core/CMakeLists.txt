# Each folder keeps its headers under an include/ of its own.
set(folders backend distance model ranks search)

# shoal_data is what io/ and algorithms/ share. It does not use Kokkos.
add_library(shoal_data
  model/clever_model.cpp
  model/cloud.cpp
  model/cluster_memory.cpp
  model/cluster_totals.cpp
  model/diagnostics.cpp
  model/distinctive_columns.cpp
  model/expression.cpp
  model/fingerprint.cpp
  model/footprint.cpp
  model/geometry.cpp
  model/object_table.cpp
  model/options.cpp
  model/periods.cpp
  model/region_options.cpp
  model/region_result.cpp
  model/region_words.cpp
  model/row_map.cpp
  model/row_rules.cpp
  model/scaling.cpp
  model/schema.cpp
  model/spread.cpp
  model/stream_model.cpp
  model/stream_result.cpp
  model/stream_setup.cpp
  model/stream_state.cpp
  model/text.cpp
  model/time_guard.cpp
  model/units.cpp
  model/version.cpp
  ranks/each_rank.cpp
  ranks/host_communicator.cpp
  ranks/message.cpp)
set_property(SOURCE model/version.cpp PROPERTY COMPILE_DEFINITIONS SHOAL_VERSION="${PROJECT_VERSION}")
foreach(folder IN LISTS folders)
  target_include_directories(shoal_data PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/${folder}/include>)
endforeach()
target_compile_features(shoal_data PUBLIC cxx_std_20)

find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

add_library(shoal_core
  backend/instances.cpp
  backend/memory.cpp
  backend/runtime.cpp
  backend/threads.cpp
  search/cell_search.cpp
  search/cells.cpp
  search/centre_search.cpp
  search/nearest.cpp
  search/trials.cpp)
target_include_directories(shoal_core SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR})
target_link_libraries(shoal_core PUBLIC shoal_data Kokkos::kokkos PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(shoal_core PRIVATE ${SHOAL_KERNEL_OPTIONS})
if(SHOAL_ENABLE_KOKKOS_KERNELS)
  target_compile_definitions(shoal_core PRIVATE SHOAL_ENABLE_KOKKOS_KERNELS)
  target_link_libraries(shoal_core PRIVATE ${SHOAL_KERNELS_TARGET})
endif()
add_cpu_levels(shoal_core)

# Only this small library is compiled against MPI; the rest is the same with it and without.
if(SHOAL_ENABLE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3 REQUIRED COMPONENTS CXX)
  add_library(shoal_mpi ranks/mpi.cpp)
  target_link_libraries(shoal_mpi PUBLIC shoal_data MPI::MPI_CXX)
endif()
