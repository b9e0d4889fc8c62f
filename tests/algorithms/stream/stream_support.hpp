#pragma once

#include <numeric>
#include <shoal/stream.hpp>

#include "support.hpp"

namespace shoal::test {

inline StreamOptions with_cap(int micro_clusters, int buffer = 1000) {
  StreamOptions options;
  options.micro_clusters = micro_clusters;
  options.buffer = buffer;
  return options;
}

/// Clusters the rows now, and waits until their device memory can be freed.
inline void feed(Stream& stream, const Rows& rows, const std::vector<int>& labels = {},
                 const std::vector<double>& times = {}) {
  const auto points = to_device(rows);
  const auto classes = to_device_vector(labels);
  const auto clock = to_device_vector(times);
  stream.update(points, classes, clock);
  stream.flush();
  Kokkos::fence();
}

inline StreamModel cluster(const Rows& rows, const StreamOptions& options = {}) {
  Stream stream(ExecutionSpace(), static_cast<int>(rows.front().size()), options);
  feed(stream, rows);
  return stream.model();
}

inline Rows centroids(const StreamModel& model) {
  Rows rows;
  for (auto first = model.centroid.begin(); first != model.centroid.end(); first += model.dims) {
    rows.emplace_back(first, first + model.dims);
  }
  return rows;
}

inline std::int64_t total_weight(const StreamModel& model) {
  return std::accumulate(model.count.begin(), model.count.end(), std::int64_t{0});
}

/// Returns the model that the stream would have if each row had come `times` times over.
inline StreamModel aged(StreamModel model, std::int64_t times) {
  const auto factor = static_cast<double>(times);
  for (std::size_t i = 0; i < model.size(); ++i) {
    model.count[i] *= times;
    model.weight[i] *= factor;
    model.created[i] *= times;
    model.time_mean[i] *= factor;
    model.time_m2[i] *= factor * factor * factor;
    model.last_time[i] *= factor;
  }
  for (double& m2 : model.m2) m2 *= factor;
  model.counts.rows *= times;
  return model;
}

}  // namespace shoal::test
