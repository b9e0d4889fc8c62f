#include "store/store_files.hpp"

#include <shoal/io/messages.hpp>
#include <shoal/io/option_names.hpp>
#include "results/model_file.hpp"
#include "results/stream_layout.hpp"
#include "store/memory_layout.hpp"
#include "store/stacked.hpp"

namespace shoal::io {
namespace {

constexpr Format pyramid_format = {"shoal pyramid", 2};
constexpr Format checkpoint_format = {"shoal checkpoint", 2};

void transfer_snapshot(auto& file, auto& snapshot, int version, const std::string& prefix) {
  file.enter((prefix + "snapshot").c_str());
  file.value("first_row", snapshot.first_row);
  file.value("end_row", snapshot.end.rows);
  file.value("first_new_id", snapshot.first_new_id);
  file.value("missing_points", snapshot.missing_points);
  file.value("last_time", snapshot.end.last);
  file.value("next_time", snapshot.end.next);
  file.value("tick_time", snapshot.end.tick);
  file.value("interval", snapshot.end.interval);
  file.value("first_tick", snapshot.end.first_tick);
  file.value("last_tick", snapshot.end.last_tick);
  transfer_micro_clusters(file, snapshot.clusters, version, prefix);
  file.array("expired", snapshot.expired);
}

/// Writes or reads a snapshot's lineage as three arrays, one for each field.
void transfer_lineage(auto& file, auto& lineage, const std::string& prefix) {
  std::vector<std::int64_t> ids;
  std::vector<std::int64_t> heirs;
  std::vector<std::uint8_t> expired;
  for (const Lineage& step : lineage) {
    ids.push_back(step.id);
    heirs.push_back(step.heir);
    expired.push_back(step.expired ? 1 : 0);
  }
  file.enter((prefix + "lineage").c_str());
  file.array("id", ids);
  file.array("heir", heirs);
  file.array("expired", expired);
  if constexpr (!std::is_const_v<std::remove_reference_t<decltype(lineage)>>) {
    if (heirs.size() != ids.size() || expired.size() != ids.size()) {
      throw DataError(file.failure() + ": the arrays of a lineage differ in length");
    }
    for (std::size_t i = 0; i < ids.size(); ++i) {
      lineage.push_back({ids[i], heirs[i], expired[i] != 0});
    }
  }
}

void transfer_whole(auto& file, auto& snapshot, int version, const std::string& prefix = "") {
  transfer_snapshot(file, snapshot, version, prefix);
  transfer_lineage(file, snapshot.lineage, prefix);
}

void transfer_state(auto& file, auto& state, int version) {
  transfer_micro_clusters(file, state.model, version);
  file.value("mean_weight", state.model.mean_weight);
  transfer_absorption(file, state.model.absorption);

  file.enter("waiting");
  file.array("values", state.waiting.values, state.waiting.labels.size());
  file.array("labels", state.waiting.labels);
  file.array("times", state.waiting.times);
  if (version > 1) file.array("weights", state.waiting.weights);

  file.enter("merging");
  file.array("partners", state.merging.partners);
  file.value("seen", state.merging.seen);
  file.value("settled", state.merging.settled);
  file.value("last_review", state.merging.last_review);
  file.value("pooled_variance", state.merging.pooled_variance);

  file.enter("history");
  file.value("interval", state.schedule.interval);
  file.value("next_tick", state.schedule.next_tick);
  file.value("last_flush", state.schedule.last_flush);
  file.array("ancestors", state.history.ancestors);
  file.array("heirs", state.history.heirs);
  if (version > 1) file.array("marked_counts", state.history.marked_counts, state.model.size());
  transfer_whole(file, state.history.open, version, "history/open_");
  transfer_micro_clusters(file, state.history.recent, version, "history/recent_");
  if (version < 2) return;
  transfer_stack(file, "marks", state.history.marks, [](auto& stack, auto& mark) {
    stack.enter("marks");
    stack.value("rows", mark.rows);
    stack.value("last_time", mark.last);
    stack.value("next_time", mark.next);
    stack.value("slot", mark.slot);
  });
}

/// Writes or reads the hashes of a fingerprint as one array.
void transfer_hashes(auto& stack, auto& print) {
  std::vector<std::uint64_t> hashes;
  for (const auto* part : {&print.head, &print.tail, &print.marks}) {
    hashes.insert(hashes.end(), part->begin(), part->end());
  }
  stack.array("hashes", hashes);
  if constexpr (!std::is_const_v<std::remove_reference_t<decltype(print)>>) {
    hashes.resize(3 * Fingerprint::window);
    auto from = hashes.begin();
    for (auto* part : {&print.head, &print.tail, &print.marks}) {
      for (std::uint64_t& hash : *part) hash = *from++;
    }
  }
}

void transfer_files(auto& file, auto& saved, int version) {
  transfer_stack(file, "files", saved.files, [&](auto& stack, auto& taken) {
    stack.enter("files");
    stack.value("path", taken.path);
    stack.value("object", taken.object);
    stack.value("rows", taken.rows);
    stack.value("digest", taken.print.digest);
    if (version < 2) return;
    stack.value("usable_rows", taken.print.rows);
    transfer_hashes(stack, taken.print);
    stack.value("skipped_at_end", taken.skipped_at_end);
    stack.value("ends_in_line", taken.ends_in_line);
    stack.value("first_pending", taken.first_pending);
    stack.value("pending_rows", taken.pending_rows);
  });
}

void transfer_unsettled(auto& file, auto& saved) {
  file.enter("pending");
  file.array("values", saved.pending.values);
  file.array("labels", saved.pending.labels);
  file.array("times", saved.pending.times);
  transfer_stack(file, "far_values", saved.far_values, [](auto& stack, auto& far) {
    stack.enter("far_values");
    stack.value("row", far.row);
    stack.value("column", far.column);
    stack.value("value", far.value);
  });
}

void transfer_input(auto& file, auto& saved, int version) {
  file.enter("input");
  file.value("label", saved.schema.label);
  file.value("classes_overflowed", saved.input.classes_overflowed);
  visit_by_name("scaling_source", saved.scaling_source,
                [&](const char* name, std::string& text) { file.value(name, text); });
  file.value("scaling_chosen", saved.scaling_chosen);
  file.value("skip_bad_rows", saved.input.skip_bad_rows);
  file.value("rows", saved.input.rows);
  file.value("skipped_rows", saved.input.skipped_rows);
  file.value("far_rows", saved.far_rows);

  if (version > 1) {
    file.value("failed_attempt", saved.input.failed_attempt);
    file.value("weight", saved.schema.weight);
    file.value("missing", saved.schema.missing);
    file.value("time_format", saved.schema.time.format);
  }
  file.enter("time_guard");
  file.value("max_lateness", saved.input.guard.max_lateness);
  file.value("accepted", saved.input.guard.accepted);
  file.value("first", saved.input.guard.first);
  file.value("newest", saved.input.guard.newest);
  file.value("advances", saved.input.guard.advances);
  file.value("previous", saved.input.guard.previous);
  file.value("falls", saved.input.guard.falls);

  if (version < 2) return;
  file.value("last_leap", saved.input.guard.last_leap);
  file.value("greatest_lag", saved.input.guard.greatest_lag);
  file.value("all_falls", saved.input.guard.all_falls);
  file.value("all_rises", saved.input.guard.all_rises);
}

void transfer(auto& file, auto& saved, auto& flat, auto& places, int version) {
  transfer_columns(file, saved.schema.classes, saved.scaling, flat);
  transfer_stream_options(file, saved);
  if (version > 1)
    for_each_peaks_option(saved.live_peaks,
                          [&](const char* name, auto& option) { file.value(name, option); });
  transfer_time_column(file, saved.schema.time);
  transfer_input(file, saved, version);
  transfer_files(file, saved, version);
  if (version > 1) transfer_unsettled(file, saved);
  if (version > 1) transfer_memory(file, saved.memory);
  transfer_state(file, saved.stream, version);
  transfer_stack(file, "snapshots", places, [](auto& stack, auto& place) {
    stack.enter("pyramid");
    stack.value("file", place.file);
    stack.value("first_row", place.first_row);
    stack.value("end_row", place.end_row);
  });
}

}  // namespace

void write_pyramid(const Snapshots& snapshots, const OutputFile& out, const std::string& name) {
  ArchiveWriter file(out.working_path(), "cannot write " + printable(name));
  write_format(file, pyramid_format);
  transfer_stack(file, "snapshots", snapshots, [](auto& stack, const auto& snapshot) {
    transfer_whole(stack, *snapshot, pyramid_format.version);
  });
  file.close();
}

Snapshots read_pyramid(const std::string& path) {
  ArchiveReader file(path, printable(path) + " is damaged");
  const int version = check_format(file, pyramid_format, printable(path));
  Snapshots snapshots;
  transfer_stack(file, "snapshots", snapshots, [&](auto& stack, auto& shared) {
    Snapshot snapshot;
    transfer_whole(stack, snapshot, version);
    shared = std::make_shared<const Snapshot>(std::move(snapshot));
  });
  return snapshots;
}

bool is_pyramid(const std::string& path) try {
  ArchiveReader file(path, path);
  check_format(file, pyramid_format, path);
  return true;
} catch (const Error&) {
  return false;
}

void write_checkpoint(const ClustererState& checkpoint, const std::vector<SnapshotPlace>& places,
                      const OutputFile& out, const std::string& name) {
  checkpoint.validate();
  ArchiveWriter file(out.working_path(), "cannot write " + printable(name));
  write_format(file, checkpoint_format);
  const Flattened flat = flatten(checkpoint.schema.columns, checkpoint.scaling);
  transfer(file, checkpoint, flat, places, checkpoint_format.version);
  file.close();
}

ClustererState read_checkpoint(const std::string& path, std::vector<SnapshotPlace>& places) {
  ArchiveReader file(path, printable(path) + " is damaged");
  const int version = check_format(file, checkpoint_format, printable(path));
  ClustererState checkpoint;
  Flattened flat;
  transfer(file, checkpoint, flat, places, version);
  if (version < 2) {
    // Such a stream was not scaled unless its user asked, and stays as it is.
    checkpoint.scaling_chosen = true;
    checkpoint.input.guard.last_leap = checkpoint.input.guard.first;
  }
  try {
    restore(flat, checkpoint.schema.columns, checkpoint.scaling);
    checkpoint.validate();
    checkpoint.stream.validate(checkpoint.stream_options);
  } catch (const Error& error) {
    throw DataError(file.failure() + ": " + error.what());
  }
  return checkpoint;
}

}  // namespace shoal::io
