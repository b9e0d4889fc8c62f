#include "read/binary/hdf5_table.hpp"

#include <algorithm>
#include <filesystem>
#include <shoal/errors.hpp>
#include <shoal/text.hpp>

namespace shoal::io::hdf5 {
namespace {

bool exists(const Handle& file, const std::string& path) {
  return path == "/" || H5Oexists_by_name(file.id(), path.c_str(), H5P_DEFAULT) > 0;
}

/// Lists a group's members, except the two in which MATLAB keeps the insides of cells and objects.
std::vector<std::string> visible_members(const Handle& group, const std::string& what) {
  std::vector<std::string> names = members_of(group, what);
  std::erase(names, "#refs#");
  std::erase(names, "#subsystem#");
  return names;
}

bool is_matlab(const Handle& object) { return has_attribute(object, "MATLAB_class"); }

/// Names the kind of a MATLAB variable whose stored numbers are not its values, as with text and
/// tables. It returns an empty string for anything else.
std::string opaque_matlab_kind(const Handle& object, const std::string& what) {
  if (has_attribute(object, "MATLAB_sparse")) return "sparse matrix";
  if (has_attribute(object, "MATLAB_empty")) return "empty array";
  const std::string kind = text_attribute(object, "MATLAB_class", what);
  const bool is_plain = kind == "double" || kind == "single" || kind == "logical" ||
                        kind == "struct" || kind.starts_with("int") || kind.starts_with("uint");
  return is_plain ? "" : printable(kind);
}

/// Describes a group's members for a message, as in "x (100 x 3), results/".
std::string contents_of(const Handle& group, const std::string& what) {
  std::vector<std::string> items;
  for (const std::string& name : visible_members(group, what)) {
    const Handle member = open_object(group, name, what);
    Shape shape = shape_of(member, what);
    if (is_matlab(member)) std::ranges::reverse(shape);
    std::string detail;
    for (const hsize_t extent : shape) {
      detail += (detail.empty() ? "" : " x ") + std::to_string(extent);
    }
    if (std::string kind = opaque_matlab_kind(member, what); !kind.empty()) detail.swap(kind);
    items.push_back(printable(name) + (!detail.empty()      ? " (" + detail + ")"
                                       : is_dataset(member) ? ""
                                                            : "/"));
  }
  return items.empty() ? "nothing" : listed(items);
}

/// Says how a dataset of one or two dimensions makes rows.
struct Array {
  hsize_t rows = 0;
  hsize_t width = 1;
  std::vector<int> axes;
};

Array array_of(const Handle& dataset, const Shape& shape) {
  if (shape.size() == 1) return {shape[0], 1, {0}};
  // MATLAB stores a matrix transposed. Its row vectors are read as columns too.
  if (is_matlab(dataset) && shape[1] > 1) return {shape[1], shape[0], {Variable::across, 0}};
  return {shape[0], shape[1], {0, Variable::across}};
}

Table dataset_table(const Handle& dataset, const std::string& path, const std::string& input,
                    const std::string& what) {
  const Shape shape = shape_of(dataset, what);
  if (shape.empty() || shape.size() > 2) {
    throw DataError(input + ": " + excerpt(path) + " has " +
                    counted(std::ssize(shape), "dimension") + "; a table has one row a point");
  }
  const Array array = array_of(dataset, shape);
  return {.grid = {array.rows},
          .variables = {{shape.size() == 2 ? "" : base_name(path), path, array.axes}}};
}

/// Throws DataError unless a group's datasets form one table.
Table group_table(const Handle& group, const std::string& path, const std::string& input,
                  const std::string& what) {
  Table table;
  int matrices = 0;
  bool fits = true;
  for (const std::string& name : visible_members(group, what)) {
    const Handle member = open_object(group, name, what);
    const Shape shape = shape_of(member, what);
    // Scalars and subgroups beside the columns hold metadata.
    if (shape.empty() || (is_matlab(member) && shape == Shape{1, 1})) continue;
    if (const std::string kind = opaque_matlab_kind(member, what); !kind.empty()) {
      table.notes.push_back(input + ": left out the MATLAB " + kind + " " + excerpt(name));
      continue;
    }
    const Array array = array_of(member, shape);
    fits = fits && shape.size() <= 2 && (table.grid.empty() || array.rows == table.grid[0]);
    matrices += array.width > 1 ? 1 : 0;
    table.grid = {array.rows};
    table.variables.push_back({name, member_path(path, name), array.axes});
  }
  // Two matrices are refused, because they may be a training set and a test set.
  if (fits && !table.variables.empty() && matrices < 2) return table;
  throw DataError(input + " is not one table: it holds " + contents_of(group, what) +
                  "; name a dataset or a group of columns, as in FILE:/NAME");
}

/// Throws DataError for a group in which pandas keeps names, text or categories in a form that
/// only Python reads. A table that has a plain field for each column passes.
void refuse_pandas(const Handle& group, const std::string& path, const std::string& input,
                   const std::string& what) {
  const std::string kind = text_attribute(group, "pandas_type", what);
  const bool has_blocks =
      text_attribute(group, "values_cols", what).find("values_block_") != std::string::npos;
  if (kind.empty() || (kind != "frame" && !has_blocks && !exists(group, "meta"))) return;
  const std::string file = file_of(group, what);
  const std::string csv = std::filesystem::path(file).stem().native() + "_" + base_name(path);
  throw DataError(
      input + " holds a pandas table; convert it to CSV with: python3 -c 'import sys, " +
      "pandas; t = pandas.read_hdf(*sys.argv[1:3]); t.to_csv(sys.argv[3], mode=\"x\", " +
      "index=any(t.index.names) or t.index.dtype.kind != \"i\")' " + shell_word(file) + " " +
      shell_word(path) + " " + shell_word(csv + ".csv"));
}

/// Finds the table of a list of NetCDF variables, such as "/u,v".
Table listed_table(const Handle& file, const std::string& object, const std::string& input,
                   const std::string& what) {
  const std::string group = parent_path(object);
  const std::vector<std::string> names = split(base_name(object), ',');
  const auto is_there = [&](const auto& name) { return exists(file, member_path(group, name)); };
  if (!names.empty() && std::ranges::all_of(names, is_there)) {
    if (auto table = find_netcdf_table(file, group, names, input)) return *table;
  }
  throw DataError(input + " is not in the file, whose top level holds " +
                  contents_of(open_object(file, "/", what), what));
}

}  // namespace

Table find_table(const Handle& file, std::string object, const std::string& input) {
  const std::string what = "cannot read " + input;
  while (object.size() > 1 && object.ends_with('/')) object.pop_back();
  const hid_t found = H5Oopen(file.id(), object.c_str(), H5P_DEFAULT);
  if (found < 0) return listed_table(file, object, input, what);
  Handle node(found, what);
  // The depth is limited, because links can form a loop.
  constexpr int most_levels = 16;
  for (int level = 0; level < most_levels && !is_dataset(node); ++level) {
    refuse_pandas(node, object, input, what);
    const std::vector<std::string> names = visible_members(node, what);
    if (names.size() != 1 || has_attribute(node, "MATLAB_sparse")) break;
    object = member_path(object, names[0]);
    node = open_object(file, object, what);
  }
  if (const std::string kind = opaque_matlab_kind(node, what); !kind.empty()) {
    throw DataError(input + " is a MATLAB " + kind + "; save its numbers as a full matrix");
  }
  if (!is_dataset(node)) {
    auto table = find_netcdf_table(file, object, {}, input);
    return table ? *table : group_table(node, object, input, what);
  }
  const std::string group = parent_path(object);
  if (base_name(object) == "table")
    refuse_pandas(open_object(file, group, what), group, input, what);
  const bool has_scales = has_attribute(node, "DIMENSION_LIST") || has_attribute(node, "NAME");
  auto table =
      has_scales ? find_netcdf_table(file, group, {base_name(object)}, input) : std::nullopt;
  return table ? *table : dataset_table(node, object, input, what);
}

}  // namespace shoal::io::hdf5
