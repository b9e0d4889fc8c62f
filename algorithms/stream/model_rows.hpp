#pragma once

// Helpers that read and build a StreamModel on the host, one cluster at a time.

#include <shoal/stream_model.hpp>

#include "arrivals.hpp"

namespace shoal::detail {

/// Refers to one cluster's statistics on the host. It does not own the arrays.
struct ClusterRow {
  std::int64_t id;
  std::int64_t created;
  Arrivals arrivals;
  const double* centroid;
  const double* m2;
  const std::int64_t* class_counts;
  int classes;
};

inline ClusterRow row_of(const StreamModel& model, std::size_t i) {
  return {
      model.id[i],
      model.created[i],
      {model.count[i], model.time_mean[i], model.time_m2[i], model.last_time[i], model.weight[i]},
      model.centroid.data() + i * model.dims,
      model.m2.data() + i * model.dims,
      model.class_counts.data() + i * model.classes,
      model.classes};
}

/// Returns a model with no clusters, and with room for `size` of them.
StreamModel empty_model(int dims, int classes, std::size_t size);

/// append() adds a cluster, and join_to_last() adds rows to the last one. Both keep counts.rows
/// equal to the sum of the counts, and counts.next_id above the ids.
void append(StreamModel& model, const ClusterRow& row);
void join_to_last(StreamModel& model, const ClusterRow& row);

}  // namespace shoal::detail
