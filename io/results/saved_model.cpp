#include <shoal/cluster_totals.hpp>
#include <shoal/errors.hpp>
#include <shoal/io/saved_model.hpp>

#include "model_file.hpp"
#include "model_options.hpp"
#include "text.hpp"

namespace shoal::io {
namespace {

constexpr Format format = {"shoal stream model", 1};

/// The layout of the file, for both directions.
void transfer(auto& file, auto& model, auto& flat) {
  transfer_columns(file, model, flat);

  file.enter("options");
  for_each_option(model, [&](const char* name, auto& option) { file.value(name, option); });

  auto& micro = model.micro;
  file.enter("counts");
  file.value("rows", micro.counts.rows);
  file.value("initial", micro.counts.initial);
  file.value("absorbed", micro.counts.absorbed);
  file.value("expired", micro.counts.expired);
  file.value("rejected", micro.counts.rejected);
  file.value("next_id", micro.counts.next_id);

  file.enter("clock");
  file.value("timed", micro.clock.timed);
  file.value("first", micro.clock.first);
  file.value("newest", micro.clock.newest);

  file.enter("absorption");
  file.array("rows", micro.absorption.rows);
  file.array("tested", micro.absorption.tested);
  file.array("absorbed", micro.absorption.absorbed);
  file.array("time", micro.absorption.time);

  file.enter("micro_clusters");
  file.value("dims", micro.dims);
  file.value("classes", micro.classes);
  file.array("id", micro.id);
  file.array("weight", micro.weight);
  file.array("centroid", micro.centroid, micro.size());
  file.array("m2", micro.m2, micro.size());
  file.array("time_mean", micro.time_mean);
  file.array("time_m2", micro.time_m2);
  file.array("last_time", micro.last_time);
  file.array("created", micro.created);
  file.array("class_counts", micro.class_counts, micro.size());

  file.enter("peaks");
  file.value("cutoff", model.macro.cutoff);
  file.array("density", model.macro.density);
  file.array("distance", model.macro.distance);
  file.array("cluster", model.macro.cluster);
  file.array("outlier", model.macro.outlier);
  file.array("reach", model.macro.reach);
  file.array("centres", model.macro.centres);
}

}  // namespace

void SavedModel::validate() const {
  scaling.validate();
  stream_options.validate();
  peaks_options.validate();
  shoal::validate(micro, macro);
  if (std::ssize(columns) != scaling.columns() || micro.dims != scaling.dims() ||
      std::ssize(classes) != micro.classes) {
    throw DataError("the model's columns, scaling and classes do not fit its micro-clusters");
  }
}

std::string column_title(const Column& column) {
  return column.name.empty() ? "column_" + std::to_string(column.number) : column.name;
}

void write_model(const SavedModel& model, const OutputFile& out, const std::string& name) {
  model.validate();
  ArchiveWriter file(out.working_path(), "cannot write " + printable(name));
  write_format(file, format);
  const Flattened flat = flatten(model);
  transfer(file, model, flat);
  file.close();
}

SavedModel read_model(const std::string& path) {
  const std::string damaged = printable(path) + " is damaged";
  ArchiveReader file(path, damaged);
  check_format(file, format, printable(path));
  SavedModel model;
  Flattened flat;
  transfer(file, model, flat);
  try {
    restore(flat, model);
    model.validate();
  } catch (const Error& error) {
    throw DataError(damaged + ": " + error.what());
  }
  return model;
}

}  // namespace shoal::io
