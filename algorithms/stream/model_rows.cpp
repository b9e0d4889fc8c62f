#include "model_rows.hpp"

namespace shoal::detail {

StreamModel empty_model(int dims, int classes, std::size_t size) {
  StreamModel model{.dims = dims, .classes = classes};
  model.centroid.reserve(size * dims);
  model.m2.reserve(size * dims);
  model.class_counts.reserve(size * classes);
  return model;
}

void append(StreamModel& model, const ClusterRow& row) {
  model.id.push_back(row.id);
  model.created.push_back(row.created);
  model.count.push_back(row.arrivals.count);
  model.weight.push_back(row.arrivals.weight);
  model.time_mean.push_back(row.arrivals.mean);
  model.time_m2.push_back(row.arrivals.m2);
  model.last_time.push_back(row.arrivals.last);
  model.centroid.insert(model.centroid.end(), row.centroid, row.centroid + model.dims);
  model.m2.insert(model.m2.end(), row.m2, row.m2 + model.dims);
  model.class_counts.insert(model.class_counts.end(), row.class_counts,
                            row.class_counts + row.classes);
  model.class_counts.resize(model.size() * model.classes);
  model.counts.rows += row.arrivals.count;
  model.counts.next_id = row.id + 1;
}

void join_to_last(StreamModel& model, const ClusterRow& row) {
  const std::size_t last = model.size() - 1;
  Arrivals arrivals = row_of(model, last).arrivals;
  const MomentUpdate weights(arrivals.weight, row.arrivals.weight);
  double* const centroid = &model.centroid[last * model.dims];
  double* const m2 = &model.m2[last * model.dims];
  for (int k = 0; k < model.dims; ++k) weights.join(centroid[k], m2[k], row.centroid[k], row.m2[k]);
  for (int c = 0; c < row.classes; ++c) {
    model.class_counts[last * model.classes + c] += row.class_counts[c];
  }
  arrivals.join(row.arrivals);
  model.count[last] = arrivals.count;
  model.weight[last] = arrivals.weight;
  model.time_mean[last] = arrivals.mean;
  model.time_m2[last] = arrivals.m2;
  model.last_time[last] = arrivals.last;
  model.counts.rows += row.arrivals.count;
}

}  // namespace shoal::detail
