#pragma once

// This header handles what every model file holds: its format, and the classes, columns and scaling
// of its input. A function named transfer_... writes if it is given an ArchiveWriter, and reads if
// it is given an ArchiveReader.

#include <algorithm>
#include <shoal/errors.hpp>
#include <shoal/stream_result.hpp>
#include <shoal/version.hpp>

#include <shoal/io/messages.hpp>
#include <shoal/io/output_file.hpp>
#include "archive.hpp"

namespace shoal::io {

struct Format {
  const char* name;
  int version;
};

inline void write_format(ArchiveWriter& file, Format format) {
  file.value("format", std::string(format.name));
  file.value("format_version", format.version);
  file.value("shoal_version", std::string(version));
}

/// Returns the version of the format that the file has.
inline int check_format(ArchiveReader& file, Format expected, const std::string& name) {
  std::string format;
  if (file.has_value("format")) file.value("format", format);
  if (format != expected.name) throw DataError(name + " is not a model of Shoal's");
  int found = 0;
  file.value("format_version", found);
  if (found > expected.version) {
    throw DataError(name + " has format " + std::to_string(found) +
                    ", and this Shoal reads up to " + std::to_string(expected.version) +
                    ": use a newer Shoal");
  }
  return found;
}

/// Holds a model's columns and parts of its scaling as the plain values and arrays that a file
/// stores.
struct Flattened {
  std::vector<std::string> column_names;
  std::vector<int> column_numbers;
  std::string normalization;
  std::optional<int> latitude, longitude;
  std::optional<bool> unit_length;
};

inline Flattened flatten(const std::vector<Column>& columns, const Scaling& scaling) {
  Flattened flat;
  for (const Column& column : columns) {
    flat.column_names.push_back(column.name);
    flat.column_numbers.push_back(column.number);
  }
  flat.normalization = name_of(scaling.method);
  if (scaling.unit_length) flat.unit_length = true;
  if (scaling.sphere) {
    flat.latitude = scaling.sphere->latitude;
    flat.longitude = scaling.sphere->longitude;
  }
  return flat;
}

inline void restore(const Flattened& flat, std::vector<Column>& columns, Scaling& scaling) {
  if (flat.column_names.size() != flat.column_numbers.size())
    throw DataError("its columns make no sense");
  scaling.method = named<Normalization>(flat.normalization);
  scaling.unit_length = flat.unit_length.value_or(false);
  if (flat.latitude && flat.longitude) scaling.sphere = {*flat.latitude, *flat.longitude};
  for (std::size_t k = 0; k < flat.column_names.size(); ++k) {
    columns.push_back({flat.column_names[k], flat.column_numbers[k]});
  }
}

void transfer_columns(auto& file, auto& classes, auto& scaling, auto& flat) {
  file.array("classes", classes);

  file.enter("columns");
  file.array("name", flat.column_names);
  file.array("number", flat.column_numbers);

  file.enter("scaling");
  file.value("method", flat.normalization);
  file.value("latitude", flat.latitude);
  file.value("longitude", flat.longitude);
  file.value("unit_length", flat.unit_length);
  file.array("offset", scaling.offset);
  file.array("scale", scaling.scale);
  file.array("low", scaling.low);
  file.array("high", scaling.high);
}

/// Validates the model, and calls transfer(file, flat, version) to write it. `name` is used in
/// messages.
void write_model_file(const auto& model, Format format, const OutputFile& out,
                      const std::string& name, const auto& transfer) {
  model.validate();
  ArchiveWriter file(out.working_path(), "cannot write " + printable(name));
  write_format(file, format);
  const Flattened flat = flatten(model.columns, model.scaling);
  transfer(file, flat, format.version);
  file.close();
}

/// Reads and validates a model. transfer(file, model, flat, version) reads the file, and
/// complete(model) rebuilds any further parts that the file stores in another form.
template <class Model>
Model read_model_file(const std::string& path, Format format, const auto& transfer,
                      const auto& complete) {
  const std::string damaged = printable(path) + " is damaged";
  ArchiveReader file(path, damaged);
  const int found = check_format(file, format, printable(path));
  Model model;
  Flattened flat;
  transfer(file, model, flat, found);
  try {
    restore(flat, model.columns, model.scaling);
    complete(model);
    model.validate();
  } catch (const Error& error) {
    throw DataError(damaged + ": " + error.what());
  }
  return model;
}

}  // namespace shoal::io
