#include "read/binary/hdf5_table.hpp"

#include <algorithm>
#include <array>
#include <shoal/errors.hpp>

#include <shoal/io/messages.hpp>
#include "read/decoder.hpp"

namespace shoal::io {
namespace {

using hdf5::check;
using hdf5::Handle;

/// Lists a group's members in the order that h5py shows: by creation if the group tracks that, and
/// otherwise by name.
std::vector<std::string> members_of(const Handle& group, const std::string& what) {
  const Handle creation(H5Gget_create_plist(group.id()), what);
  unsigned order = 0;
  check(H5Pget_link_creation_order(creation.id(), &order), what);
  const H5L_iterate_t add = [](hid_t, const char* name, const H5L_info_t*, void* names) {
    static_cast<std::vector<std::string>*>(names)->emplace_back(name);
    return herr_t{0};
  };
  std::vector<std::string> names;
  check(H5Literate(group.id(), order != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC,
                   nullptr, add, &names),
        what);
  return names;
}

bool is_dataset(const Handle& object) { return H5Iget_type(object.id()) == H5I_DATASET; }

/// Returns a dataset's extents. They are empty for a scalar, and for anything but a dataset.
std::vector<hsize_t> shape_of(const Handle& object, const std::string& what) {
  if (!is_dataset(object)) return {};
  const Handle space(H5Dget_space(object.id()), what);
  std::vector<hsize_t> shape(check(H5Sget_simple_extent_ndims(space.id()), what));
  check(H5Sget_simple_extent_dims(space.id(), shape.data(), nullptr), what);
  return shape;
}

/// Describes a group's members for a message, as in "x (100 x 3), results/".
std::string contents_of(const Handle& group, const std::string& what) {
  std::vector<std::string> items;
  for (const std::string& name : members_of(group, what)) {
    const Handle member(H5Oopen(group.id(), name.c_str(), H5P_DEFAULT), what);
    std::string extents;
    for (const hsize_t extent : shape_of(member, what)) {
      extents += (extents.empty() ? " (" : " x ") + std::to_string(extent);
    }
    items.push_back(printable(name) + (!is_dataset(member) ? "/"
                                       : extents.empty()   ? ""
                                                           : extents + ")"));
  }
  return items.empty() ? "nothing" : listed(items);
}

/// Returns the names of a group's datasets. Throws DataError unless they form one table.
std::vector<std::string> columns_of(const Handle& group, const std::string& input,
                                    const std::string& what) {
  std::vector<std::string> names;
  hsize_t rows = 0;
  int matrices = 0;
  bool table = true;
  for (const std::string& name : members_of(group, what)) {
    const std::vector<hsize_t> shape =
        shape_of({H5Oopen(group.id(), name.c_str(), H5P_DEFAULT), what}, what);
    // Scalars and subgroups beside the columns hold metadata.
    if (shape.empty()) continue;
    table = table && shape.size() <= 2 && (names.empty() || shape[0] == rows);
    matrices += shape.size() == 2 && shape[1] > 1 ? 1 : 0;
    rows = shape[0];
    names.push_back(name);
  }
  // Two matrices are refused, because they may be a training set and a test set.
  if (table && !names.empty() && matrices < 2) return names;
  throw DataError(input + " is not one table: it holds " + contents_of(group, what) +
                  "; name a dataset or a group of columns, as in FILE:/NAME");
}

/// Tells whether some chunks were never written. HDF5 reads those as zeros, which are not data
/// unless the writer chose a fill value.
bool lacks_chunks(const Handle& dataset, const Handle& creation, hsize_t expected,
                  const std::string& what) {
  H5D_fill_value_t fill{};
  check(H5Pfill_value_defined(creation.id(), &fill), what);
  const Handle space(H5Dget_space(dataset.id()), what);
  hsize_t written = 0;
  check(H5Dget_num_chunks(dataset.id(), space.id(), &written), what);
  return written < expected && fill != H5D_FILL_VALUE_USER_DEFINED;
}

/// Opens a dataset with a cache for one row of its chunks. With less, every block of rows would
/// inflate the same chunks again.
Hdf5Dataset open_dataset(const Handle& parent, const std::string& path, const std::string& input,
                         const std::string& what) {
  Hdf5Dataset dataset{path, {H5Dopen2(parent.id(), path.c_str(), H5P_DEFAULT), what}, {}};
  const std::vector<hsize_t>& shape = dataset.shape = shape_of(dataset.handle, what);
  if (shape.empty() || shape.size() > 2) {
    throw DataError(input + ": " + excerpt(path) + " has " +
                    counted(std::ssize(shape), "dimension") + "; a table has one row a point");
  }
  const hsize_t width = shape.size() == 2 ? shape[1] : 1;
  require_column_limit(input, width);
  const Handle creation(H5Dget_create_plist(dataset.handle.id()), what);
  const H5D_layout_t layout = H5Pget_layout(creation.id());
  std::array<hsize_t, 2> chunk = {1, 1};
  if (layout == H5D_CHUNKED) check(H5Pget_chunk(creation.id(), 2, chunk.data()), what);
  const auto chunks = [&](hsize_t extent, int axis) {
    return 1 + (extent - 1) / std::max<hsize_t>(chunk.at(axis), 1);
  };
  if (shape[0] == 0 || width == 0 || layout == H5D_VIRTUAL) return dataset;
  const hsize_t across = chunks(width, 1);
  if (H5Dget_storage_size(dataset.handle.id()) == 0 ||
      (layout == H5D_CHUNKED &&
       lacks_chunks(dataset.handle, creation, chunks(shape[0], 0) * across, what))) {
    throw DataError(input + ": " + excerpt(path) + " claims " + std::to_string(shape[0]) +
                    " rows, but not all of them were written");
  }
  if (check(H5Pget_nfilters(creation.id()), what) == 0) return dataset;

  const Handle type(H5Dget_type(dataset.handle.id()), what);
  constexpr hsize_t most_bytes = hsize_t{1} << 30U;
  const hsize_t bytes = std::min(across * chunk[0] * chunk[1] * H5Tget_size(type.id()), most_bytes);
  const Handle access(H5Pcreate(H5P_DATASET_ACCESS), what);
  check(H5Pset_chunk_cache(access.id(), 4 * across + 1, bytes, 1), what);
  // A dataset that is still open keeps the cache that it has.
  dataset.handle.close(what);
  dataset.handle = {H5Dopen2(parent.id(), path.c_str(), access.id()), what};
  return dataset;
}

}  // namespace

std::vector<Hdf5Dataset> open_datasets(const Handle& file, std::string object,
                                       const std::string& input) {
  const std::string what = "cannot read " + input;
  const hid_t found = H5Oopen(file.id(), object.c_str(), H5P_DEFAULT);
  if (found < 0) {
    throw DataError(input + " is not in the file, whose top level holds " +
                    contents_of({H5Gopen2(file.id(), "/", H5P_DEFAULT), what}, what));
  }
  Handle node(found, what);
  // The depth is limited, because links can form a loop.
  constexpr int most_levels = 16;
  for (int level = 0; level < most_levels && !is_dataset(node); ++level) {
    const std::vector<std::string> names = members_of(node, what);
    if (names.size() != 1) break;
    object += (object.ends_with('/') ? "" : "/") + names[0];
    node = {H5Oopen(file.id(), object.c_str(), H5P_DEFAULT), what};
  }
  std::vector<Hdf5Dataset> datasets;
  if (is_dataset(node)) {
    node.close(what);
    datasets.push_back(open_dataset(file, object, input, what));
    if (datasets[0].shape.size() == 2) datasets[0].name.clear();
    datasets[0].name.erase(0, datasets[0].name.rfind('/') + 1);
    return datasets;
  }
  for (const std::string& name : columns_of(node, input, what)) {
    datasets.push_back(open_dataset(node, name, input, what));
  }
  return datasets;
}

}  // namespace shoal::io
