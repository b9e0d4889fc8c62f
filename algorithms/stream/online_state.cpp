// Loads and exports the state of the online phase.

#include "online_phase.hpp"

namespace shoal::detail {

void OnlinePhase::load_clusters(const StreamModel& model, const MergeState& merging) {
  if (std::ssize(model) > options_.micro_clusters) {
    throw InvalidArgument("the model has " + std::to_string(model.size()) +
                          " micro-clusters, which is over the cap");
  }
  counts_ = model.counts;
  clock_ = model.clock;
  absorption_ = model.absorption;
  mean_weight_ = model.mean_weight;
  settled_ = merging.settled;
  last_review_ = merging.last_review;
  boundary_.pooled_variance = merging.pooled_variance;
  clusters_.load(model, merging.partners, boundary_);
  merger_.partners().load(merging);
}

void OnlinePhase::load(const StreamModel& model) {
  load_clusters(model,
                {.last_review = model.counts.rows, .pooled_variance = model.pooled_variance()});
  if (history_ && counts_.rows > 0) history_->begin(clusters_, model);
}

void OnlinePhase::load(const StreamState& state) {
  load_clusters(state.model, state.merging);
  if (history_) history_->load(state, clusters_);
}

StreamModel OnlinePhase::model() const {
  StreamModel model = clusters_.to_model();
  model.counts = counts_;
  model.clock = clock_;
  model.absorption = absorption_;
  model.mean_weight = mean_weight_;
  return model;
}

StreamState OnlinePhase::state() const {
  StreamState state{
      model(), {{}, merger_.partners().seen(), settled_, last_review_, boundary_.pooled_variance}};
  for (const ClusterHeader& header : clusters_.headers()) {
    state.merging.partners.push_back(header.partner);
  }
  if (history_) {
    state.schedule = history_->ticks().schedule();
    state.history = history_->state(clusters_);
  }
  return state;
}

Window OnlinePhase::window(const WindowOptions& options) const {
  if (!history_) throw InvalidArgument("a window needs a stream that keeps snapshots");
  if (counts_.rows == 0) throw DataError("the stream has no rows");
  Window window = history_->window(clusters_, options, clock_.origin(), now());
  window.clusters.clock = clock_;
  window.clusters.absorption = absorption_;
  window.clusters.mean_weight = mean_weight_;
  return window;
}

}  // namespace shoal::detail
