add_library(
  shoal_algorithms
  peaks/agglomeration.cpp
  peaks/borders.cpp
  peaks/centres.cpp
  peaks/column_steps.cpp
  peaks/counts.cpp
  peaks/cutoff.cpp
  peaks/decision_graph.cpp
  peaks/default_rule.cpp
  peaks/density_peaks.cpp
  peaks/duplicates.cpp
  peaks/forest.cpp
  peaks/graph.cpp
  peaks/k_means.cpp
  peaks/outliers.cpp
  peaks/persistence.cpp
  peaks/rounding.cpp
  peaks/sample.cpp
  peaks/split_order.cpp
  peaks/splitter.cpp
  peaks/valleys.cpp
  peaks/workspace.cpp
  stream/absorber.cpp
  stream/clusters.cpp
  stream/dealt_buffer.cpp
  stream/districts.cpp
  stream/history.cpp
  stream/merge_plan.cpp
  stream/merger.cpp
  stream/model_rows.cpp
  stream/online_phase.cpp
  stream/online_state.cpp
  stream/partners.cpp
  stream/pyramid.cpp
  stream/row_queue.cpp
  stream/seeder.cpp
  stream/snapshot_sum.cpp
  stream/stream.cpp
  stream/sum_exchange.cpp
  stream/ticks.cpp)
target_compile_options(shoal_algorithms PRIVATE ${SHOAL_KERNEL_OPTIONS})
target_include_directories(shoal_algorithms
                           PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
find_package(Threads REQUIRED)
target_link_libraries(shoal_algorithms PUBLIC shoal_core PRIVATE Threads::Threads)

add_subdirectory(clever)
add_subdirectory(generate)
add_subdirectory(quality)
add_subdirectory(scaling)
