#include <algorithm>
#include <shoal/cluster_totals.hpp>
#include <shoal/errors.hpp>
#include <shoal/io/saved_model.hpp>
#include <shoal/version.hpp>

#include "archive.hpp"
#include "model_options.hpp"
#include "text.hpp"

namespace shoal::io {
namespace {

constexpr const char* format_name = "shoal stream model";
constexpr int format_version = 1;

/// The parts of a model that the file holds in another form.
struct Flattened {
  std::vector<std::string> column_names;
  std::vector<int> column_numbers;
  std::string normalization;
  std::optional<int> latitude, longitude;
};

Flattened flatten(const SavedModel& model) {
  Flattened flat;
  for (const Column& column : model.columns) {
    flat.column_names.push_back(column.name);
    flat.column_numbers.push_back(column.number);
  }
  flat.normalization = name_of(model.scaling.method);
  if (model.scaling.sphere) {
    flat.latitude = model.scaling.sphere->latitude;
    flat.longitude = model.scaling.sphere->longitude;
  }
  return flat;
}

void restore(const Flattened& flat, SavedModel& model) {
  const auto* method = std::ranges::find(normalization_names, flat.normalization);
  if (method == normalization_names.end() ||
      flat.column_names.size() != flat.column_numbers.size()) {
    throw DataError("its columns or its scaling make no sense");
  }
  model.scaling.method = static_cast<Normalization>(method - normalization_names.begin());
  if (flat.latitude && flat.longitude) model.scaling.sphere = {*flat.latitude, *flat.longitude};
  for (std::size_t k = 0; k < flat.column_names.size(); ++k) {
    model.columns.push_back({flat.column_names[k], flat.column_numbers[k]});
  }
}

/// The layout of the file, for both directions.
void transfer(auto& file, auto& model, auto& flat) {
  file.array("classes", model.classes);

  file.enter("columns");
  file.array("name", flat.column_names);
  file.array("number", flat.column_numbers);

  file.enter("scaling");
  file.value("method", flat.normalization);
  file.value("latitude", flat.latitude);
  file.value("longitude", flat.longitude);
  file.array("offset", model.scaling.offset);
  file.array("scale", model.scaling.scale);
  file.array("low", model.scaling.low);
  file.array("high", model.scaling.high);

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

void check_format(ArchiveReader& file, const std::string& name) {
  std::string format;
  if (file.has_value("format")) file.value("format", format);
  if (format != format_name) throw DataError(name + " is not a model of Shoal's");
  int found = 0;
  file.value("format_version", found);
  if (found > format_version) {
    throw DataError(name + " has format " + std::to_string(found) +
                    ", and this Shoal reads up to " + std::to_string(format_version) +
                    ": use a newer Shoal");
  }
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
  file.value("format", std::string(format_name));
  file.value("format_version", format_version);
  file.value("shoal_version", std::string(version));
  const Flattened flat = flatten(model);
  transfer(file, model, flat);
  file.close();
}

SavedModel read_model(const std::string& path) {
  const std::string damaged = printable(path) + " is damaged";
  ArchiveReader file(path, damaged);
  check_format(file, printable(path));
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
