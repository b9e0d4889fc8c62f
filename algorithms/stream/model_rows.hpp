#pragma once

#include <shoal/stream_model.hpp>

#include "arrivals.hpp"

namespace shoal::detail {

/// One cluster's statistics on the host, wherever they are stored.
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
  return {model.id[i],
          model.created[i],
          {model.weight[i], model.time_mean[i], model.time_m2[i], model.last_time[i]},
          model.centroid.data() + i * model.dims,
          model.m2.data() + i * model.dims,
          model.class_counts.data() + i * model.classes,
          model.classes};
}

/// A model with no clusters, and room for `size`.
StreamModel empty_model(int dims, int classes, std::size_t size);

/// These keep counts.rows the sum of the weights, and counts.next_id above the ids.
void append(StreamModel& model, const ClusterRow& row);
void join_to_last(StreamModel& model, const ClusterRow& row);

}  // namespace shoal::detail
