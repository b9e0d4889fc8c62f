add_library(shoal_algorithms
  generate/blocks.cpp
  generate/generate.cpp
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
  peaks/light_points.cpp
  peaks/outliers.cpp
  peaks/persistence.cpp
  peaks/rounding.cpp
  peaks/sample.cpp
  peaks/split_order.cpp
  peaks/splitter.cpp
  peaks/valleys.cpp
  peaks/workspace.cpp
  quality/quality.cpp
  scaling/point_loader.cpp
  scaling/rescale.cpp
  scaling/scale_tracker.cpp
  scaling/scaler.cpp
  scaling/scaling_meter.cpp
  score/alarm_threshold.cpp
  score/micro_cluster_search.cpp
  score/strangest.cpp
  score/surroundings.cpp
  stream/absorber.cpp
  stream/clusters.cpp
  stream/distributed_buffer.cpp
  stream/districts.cpp
  stream/history.cpp
  stream/marks.cpp
  stream/merge_plan.cpp
  stream/merger.cpp
  stream/model_rows.cpp
  stream/online_phase.cpp
  stream/online_state.cpp
  stream/partners.cpp
  stream/pyramid.cpp
  stream/row_queue.cpp
  stream/row_weights.cpp
  stream/seeder.cpp
  stream/snapshot_sum.cpp
  stream/stream.cpp
  stream/sum_exchange.cpp
  stream/ticks.cpp
  track/common_drift.cpp
  track/lasting_ids.cpp
  track/line_tests.cpp
  track/overlap.cpp
  track/period_end.cpp
  track/succession.cpp)

# These sources are compiled without fused multiply-adds, for the reason given at SHOAL_UNFUSED.
set(unfused_sources
  assign/assign.cpp
  clever/compiled.cpp
  clever/expression_fitness.cpp
  clever/fitnesses.cpp
  clever/medoid_start.cpp
  clever/objects.cpp
  clever/sampling.cpp
  clever/neighbour_selector.cpp
  clever/search.cpp
  clever/shard.cpp
  clever/starts.cpp
  clever/fitness_data.cpp
  clever/tiling.cpp
  clusterer/recent_clusters.cpp
  clusterer/row_filter.cpp
  clusterer/results.cpp
  clusterer/scaled_stream.cpp
  clusterer/stream_clusterer.cpp
  clusterer/tracker.cpp
  clusterer/watcher.cpp
  regions/named_search.cpp
  regions/region_finder.cpp
  regions/region_points.cpp
  regions/region_statistics.cpp
  regions/significance.cpp
  regions/table_from_memory.cpp
  regions/wild_values.cpp
  scan/cells.cpp
  scan/chance.cpp
  scan/delineation.cpp
  scan/hot_spots.cpp
  scan/hotspot.cpp
  scan/scanner.cpp
  scan/windows.cpp)
target_sources(shoal_algorithms PRIVATE ${unfused_sources})
set_source_files_properties(${unfused_sources} PROPERTIES COMPILE_OPTIONS ${SHOAL_UNFUSED})

target_compile_options(shoal_algorithms PRIVATE ${SHOAL_KERNEL_OPTIONS})
target_include_directories(shoal_algorithms
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
find_package(Threads REQUIRED)
target_link_libraries(shoal_algorithms PUBLIC shoal_core PRIVATE Threads::Threads)
add_cpu_levels(shoal_algorithms)
