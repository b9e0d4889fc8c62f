#pragma once

// These functions lay out the HDF5 groups that a stream's model file shares with its checkpoint.
// Each writes if it is given an ArchiveWriter, and reads if it is given an ArchiveReader.

#include <shoal/io/option_names.hpp>
#include "results/archive.hpp"

namespace shoal::io {

/// Transfers the StreamOptions, and leaves "options" as the current group.
template <class File>
void transfer_stream_options(File& file, auto& saved) {
  file.enter("options");
  if constexpr (std::is_same_v<File, ArchiveReader>) {
    if (file.has_value("alpha")) saved.stream_options.snapshots.emplace();
  }
  for_each_stream_option(saved.stream_options,
                         [&](const char* name, auto& option) { file.value(name, option); });
}

/// Transfers the description of the time column, and leaves "time" as the current group.
void transfer_time_column(auto& file, auto& time) {
  file.enter("time");
  file.value("column", time.name);
  file.value("dates", time.dates);
}

void transfer_absorption(auto& file, auto& series) {
  file.enter("absorption");
  file.array("rows", series.rows);
  file.array("tested", series.tested);
  file.array("absorbed", series.absorbed);
  file.array("time", series.time);
}

/// Transfers a StreamModel as the groups "counts", "clock" and "micro_clusters", each with `prefix`
/// in front. It leaves the last as the current group.
void transfer_micro_clusters(auto& file, auto& micro, int version, const std::string& prefix = "") {
  file.enter((prefix + "counts").c_str());
  file.value("rows", micro.counts.rows);
  file.value("initial", micro.counts.initial);
  file.value("absorbed", micro.counts.absorbed);
  file.value("expired", micro.counts.expired);
  file.value("rejected", micro.counts.rejected);
  file.value("next_id", micro.counts.next_id);

  file.enter((prefix + "clock").c_str());
  file.value("timed", micro.clock.timed);
  file.value("first", micro.clock.first);
  file.value("newest", micro.clock.newest);

  file.enter((prefix + "micro_clusters").c_str());
  file.value("dims", micro.dims);
  file.value("classes", micro.classes);
  file.array("id", micro.id);
  // In format 1, every weight was a count.
  file.array(version < 2 ? "weight" : "count", micro.count);
  if (version >= 2) {
    file.array("weight", micro.weight);
  } else if constexpr (!std::is_const_v<std::remove_reference_t<decltype(micro)>>) {
    micro.weight.assign(micro.count.begin(), micro.count.end());
  }
  file.array("centroid", micro.centroid, micro.size());
  file.array("m2", micro.m2, micro.size());
  file.array("time_mean", micro.time_mean);
  file.array("time_m2", micro.time_m2);
  file.array("last_time", micro.last_time);
  file.array("created", micro.created);
  file.array("class_counts", micro.class_counts, micro.size());
}

}  // namespace shoal::io
