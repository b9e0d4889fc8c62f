#pragma once

// These functions lay out a ClusterMemory in a checkpoint. Each writes if it is given a writer, and
// reads if it is given a reader.

#include <shoal/cluster_memory.hpp>
#include <shoal/io/option_names.hpp>

#include "store/stacked.hpp"

namespace shoal::io {

void transfer_cloud(auto& file, auto& cloud, const std::string& prefix = "") {
  file.value((prefix + "dims").c_str(), cloud.dims);
  file.array((prefix + "points").c_str(), cloud.points);
  file.array((prefix + "weights").c_str(), cloud.weights);
}

void transfer_track_history(auto& file, auto& history) {
  file.enter("periods");
  file.value("count", history.periods);
  file.value("point_count", history.point_count);
  file.value("event_count", history.event_count);
  file.value("stride", history.stride);
  transfer_stack(file, "track_points", history.points, [](auto& stack, auto& point) {
    stack.enter("track_points");
    stack.value("time", point.time);
    stack.value("cluster", point.cluster);
    stack.value("weight", point.weight);
  });
  transfer_stack(file, "events", history.events, [](auto& stack, auto& event) {
    stack.enter("events");
    stack.value("time", event.time);
    visit_by_name("event", event.kind,
                  [&](const char* name, std::string& text) { stack.value(name, text); });
    stack.value("cluster", event.cluster);
    stack.value("other", event.other);
  });
}

void transfer_tracking(auto& file, auto& memory) {
  file.enter("period");
  file.value("end", memory.sample.end);
  file.value("rows", memory.sample.rows);
  file.value("halvings", memory.sample.halvings);
  transfer_cloud(file, memory.sample.cloud);
  file.array("times", memory.sample.times);
  file.array("numbers", memory.sample.numbers);
  transfer_stack(file, "tracks", memory.tracks, [](auto& stack, auto& track) {
    stack.enter("tracks");
    stack.value("id", track.id);
    transfer_cloud(stack, track.cloud);
    transfer_cloud(stack, track.baseline, "baseline_");
    stack.value("share", track.share);
    stack.value("death_evidence", track.death_evidence);
    stack.value("split_evidence", track.split_evidence);
    stack.value("merge_evidence", track.merge_evidence);
    stack.value("is_waiting", track.is_waiting);
  });
  transfer_track_history(file, memory.history);
}

void transfer_memory(auto& file, auto& memory) {
  file.enter("ids");
  file.value("next_id", memory.next_id);
  file.value("known_at", memory.known_at);
  file.value("track_every", memory.track_every);
  transfer_stack(file, "known_clusters", memory.known, [](auto& stack, auto& cluster) {
    stack.enter("known_clusters");
    stack.value("id", cluster.id);
    transfer_cloud(stack, cluster.cloud);
    visit_by_name("standing", cluster.standing,
                  [&](const char* name, std::string& text) { stack.value(name, text); });
  });
  if (memory.track_every) transfer_tracking(file, memory);
}

}  // namespace shoal::io
