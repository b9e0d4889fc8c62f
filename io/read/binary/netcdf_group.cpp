#include "read/binary/netcdf_group.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace shoal::io::hdf5 {
namespace {

/// A dimension is a dimension scale, whose dataset is also its coordinate variable if it has one.
bool is_scale(const Handle& dataset, const std::string& what) {
  return text_attribute(dataset, "CLASS", what) == "DIMENSION_SCALE";
}

bool is_bare_dimension(const Handle& dataset, const std::string& what) {
  return text_attribute(dataset, "NAME", what)
      .starts_with("This is a netCDF dimension but not a netCDF variable");
}

/// Returns the first scale that is attached to each dimension of a dataset, as far as there is one.
std::vector<hobj_ref_t> attached_scales(const Handle& dataset, const std::string& what) {
  if (!has_attribute(dataset, "DIMENSION_LIST")) return {};
  const Handle attribute(H5Aopen(dataset.id(), "DIMENSION_LIST", H5P_DEFAULT), what);
  const Handle space(H5Aget_space(attribute.id()), what);
  const Handle type(H5Tvlen_create(H5T_STD_REF_OBJ), what);
  std::vector<hvl_t> lists(check(H5Sget_simple_extent_npoints(space.id()), what));
  check(H5Aread(attribute.id(), type.id(), lists.data()), what);
  std::vector<hobj_ref_t> scales;
  for (const hvl_t& list : lists) {
    if (list.len > 0) scales.push_back(*static_cast<const hobj_ref_t*>(list.p));
    H5free_memory(list.p);
  }
  return scales;
}

class GroupReader {
 public:
  GroupReader(const Handle& file, const std::string& what) : file_(file), what_(what) {}

  NetcdfGroup read(const std::string& path) {
    is_netcdf_ = has_attribute(open_object(file_, "/", what_), "_NCProperties");
    std::vector<std::string> datasets = add_dimensions(path);
    // A group sees the dimensions of all groups above it.
    for (std::string above = path; above != "/";) {
      above = parent_path(above);
      for (const std::string& dataset : add_dimensions(above)) {
        if (by_path_.contains(dataset)) datasets.push_back(dataset);
      }
    }
    if (!is_netcdf_) return {};
    for (const std::string& dataset : datasets) {
      // A dataset that was added without dimensions makes the group plain HDF5.
      if (!add_variable(dataset)) return {};
    }
    join_characters();
    return std::move(group_);
  }

 private:
  /// Adds the dimensions that a group defines, and returns the paths of all its datasets.
  std::vector<std::string> add_dimensions(const std::string& group) {
    std::vector<std::string> datasets;
    for (const std::string& name : members_of(open_object(file_, group, what_), what_)) {
      const std::string path = member_path(group, name);
      const hid_t found = H5Oopen(file_.id(), path.c_str(), H5P_DEFAULT);
      if (found < 0) continue;
      const Handle member(found, what_);
      if (!is_dataset(member)) continue;
      datasets.push_back(path);
      const Shape shape = is_scale(member, what_) ? shape_of(member, what_) : Shape{};
      if (shape.empty()) continue;
      const int index = static_cast<int>(group_.dimensions.size());
      group_.dimensions.push_back({path, shape[0]});
      by_path_[path] = index;
      hobj_ref_t reference = 0;
      check(H5Rcreate(&reference, file_.id(), path.c_str(), H5R_OBJECT, -1), what_);
      by_reference_[reference] = index;
      for (const double id : numbers_attribute(member, "_Netcdf4Dimid", what_)) by_id_[id] = index;
      is_netcdf_ = is_netcdf_ || !by_id_.empty() || is_bare_dimension(member, what_);
    }
    return datasets;
  }

  [[nodiscard]] std::vector<int> dimensions_of(const Handle& dataset, const std::string& path,
                                               std::size_t rank) const {
    std::vector<int> dimensions;
    const auto look_up = [&](const auto& keys, const auto& known) {
      for (const auto& key : keys) {
        if (known.contains(key)) dimensions.push_back(known.at(key));
      }
    };
    if (!by_path_.contains(path)) {
      look_up(attached_scales(dataset, what_), by_reference_);
    } else if (rank == 1) {
      dimensions = {by_path_.at(path)};
    } else {
      // HDF5 attaches no scale to a scale.
      look_up(numbers_attribute(dataset, "_Netcdf4Coordinates", what_), by_id_);
    }
    return dimensions;
  }

  /// Returns false if the dataset's dimensions are not all known.
  bool add_variable(const std::string& path) {
    const Handle dataset = open_object(file_, path, what_);
    if (is_bare_dimension(dataset, what_)) return true;
    const Shape shape = shape_of(dataset, what_);
    NetcdfVariable variable{base_name(path), path, dimensions_of(dataset, path, shape.size())};
    if (variable.dimensions.size() != shape.size()) return false;
    // A variable that only shares the name of a dimension is stored with this prefix.
    constexpr std::string_view prefix = "_nc4_non_coord_";
    if (variable.name.starts_with(prefix)) variable.name.erase(0, prefix.size());
    // An unlimited dimension is as long as its longest variable.
    for (std::size_t d = 0; d < shape.size(); ++d) {
      hsize_t& length = group_.dimensions[variable.dimensions[d]].length;
      length = std::max(length, shape[d]);
    }
    const Handle type(H5Dget_type(dataset.id()), what_);
    variable.is_text = H5Tget_class(type.id()) == H5T_STRING;
    variable.is_characters = variable.is_text && H5Tget_size(type.id()) == 1 && !shape.empty();
    variable.coordinates = split(text_attribute(dataset, "coordinates", what_), ' ');
    variable.bounds = {text_attribute(dataset, "bounds", what_),
                       text_attribute(dataset, "climatology", what_)};
    group_.variables.push_back(std::move(variable));
    return true;
  }

  /// As in xarray, a dimension spells strings if it is only ever the last of a character array.
  void join_characters() {
    std::set<int> axes;
    for (const NetcdfVariable& variable : group_.variables) {
      axes.insert(variable.dimensions.begin(),
                  variable.dimensions.end() - (variable.is_characters ? 1 : 0));
    }
    for (NetcdfVariable& variable : group_.variables) {
      variable.is_characters = variable.is_characters && !axes.contains(variable.dimensions.back());
      if (variable.is_characters) variable.dimensions.pop_back();
      variable.is_axis = variable.dimensions.size() == 1 && by_path_.contains(variable.path);
    }
  }

  const Handle& file_;
  const std::string& what_;
  bool is_netcdf_ = false;
  NetcdfGroup group_;
  std::map<std::string, int> by_path_;
  std::map<hobj_ref_t, int> by_reference_;
  std::map<double, int> by_id_;
};

}  // namespace

NetcdfGroup read_netcdf_group(const Handle& file, const std::string& path,
                              const std::string& what) {
  return GroupReader(file, what).read(path);
}

}  // namespace shoal::io::hdf5
