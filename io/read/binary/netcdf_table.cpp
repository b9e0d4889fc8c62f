// Lays out NetCDF variables as the table that xarray's to_dataframe() gives. Unlike xarray, it
// makes no rows for dimensions that no variable has together, or for the edges of cells.

#include <algorithm>
#include <set>
#include <shoal/errors.hpp>
#include <shoal/text.hpp>

#include "read/binary/hdf5_table.hpp"
#include "read/binary/netcdf_group.hpp"

namespace shoal::io::hdf5 {
namespace {

using Variables = std::vector<const NetcdfVariable*>;

template <class Range, class Value>
bool has(const Range& range, const Value& value) {
  return std::ranges::find(range, value) != range.end();
}

bool repeats_a_dimension(const NetcdfVariable& variable) {
  const std::vector<int>& dimensions = variable.dimensions;
  return std::set(dimensions.begin(), dimensions.end()).size() < dimensions.size();
}

bool lies_on(const NetcdfVariable& variable, const std::vector<int>& grid) {
  return !repeats_a_dimension(variable) &&
         std::ranges::all_of(variable.dimensions, [&](int d) { return has(grid, d); });
}

/// Returns the variables that a whole group stands for, apart from its axes.
Variables data_of(const NetcdfGroup& group) {
  std::set<std::string> edges;
  for (const NetcdfVariable& variable : group.variables) {
    edges.insert(variable.bounds.begin(), variable.bounds.end());
  }
  Variables data;
  Variables axes;
  for (const NetcdfVariable& variable : group.variables) {
    // Scalars hold metadata.
    if (variable.dimensions.empty() || edges.contains(variable.name)) continue;
    (variable.is_axis ? axes : data).push_back(&variable);
  }
  return data.empty() ? axes : data;
}

/// Returns the dimensions of the first variable that has the most, or else the most values.
std::vector<int> widest_grid(const NetcdfGroup& group, const Variables& data) {
  const auto size = [&](const NetcdfVariable* variable) {
    double values = 1;
    for (const int d : variable->dimensions) {
      values *= static_cast<double>(group.dimensions[d].length);
    }
    return std::pair(repeats_a_dimension(*variable) ? 0 : variable->dimensions.size(), values);
  };
  return (*std::ranges::max_element(data, {}, size))->dimensions;
}

std::string described(const NetcdfGroup& group, const NetcdfVariable& variable) {
  std::vector<std::string> names;
  names.reserve(variable.dimensions.size());
  for (const int d : variable.dimensions) names.push_back(base_name(group.dimensions[d].path));
  return printable(variable.name + " (" + listed(names) + ")");
}

/// Throws DataError unless all variables lie on the grid. `prefix` is "FILE:/GROUP/".
void require_one_grid(const NetcdfGroup& group, const Variables& data, const std::vector<int>& grid,
                      const std::string& input, const std::string& prefix) {
  const auto fits = [&](const NetcdfVariable* variable) { return lies_on(*variable, grid); };
  if (std::ranges::all_of(data, fits)) return;
  std::vector<std::string> items;
  std::string fitting;
  for (const NetcdfVariable* variable : data) {
    items.push_back(described(group, *variable));
    if (fits(variable)) fitting += (fitting.empty() ? "" : ",") + base_name(variable->path);
  }
  throw DataError(input + " is not one table: it holds " + listed(items) +
                  "; name variables that share their dimensions, as in " +
                  shell_word(prefix + fitting));
}

const NetcdfVariable* axis_of(const NetcdfGroup& group, int dimension) {
  for (const NetcdfVariable& variable : group.variables) {
    if (variable.is_axis && variable.dimensions[0] == dimension) return &variable;
  }
  return nullptr;
}

/// Tells whether a variable is rows of features, since nothing places its columns in space or time.
bool is_matrix(const NetcdfGroup& group, const NetcdfVariable& variable) {
  if (variable.dimensions.size() != 2 || variable.is_text) return false;
  const int last = variable.dimensions[1];
  const auto places_columns = [&](const NetcdfVariable& other) {
    return !other.is_text && has(other.dimensions, last) &&
           (other.is_axis || has(variable.coordinates, other.name));
  };
  return repeats_a_dimension(variable) || std::ranges::none_of(group.variables, places_columns);
}

Variable placed(const NetcdfVariable& variable, const std::vector<int>& grid) {
  Variable column{variable.name, variable.path, {}, variable.is_characters};
  for (const int d : variable.dimensions) {
    column.axes.push_back(static_cast<int>(std::ranges::find(grid, d) - grid.begin()));
  }
  if (variable.is_characters) column.axes.push_back(Variable::across);
  return column;
}

/// The columns are the grid's axes, and then the data and its other coordinates in their order.
Table grid_table(const NetcdfGroup& group, const Variables& data, const std::vector<int>& grid,
                 const std::string& input) {
  Table table{.is_netcdf = true};
  std::string extents;
  for (const int d : grid) {
    const NetcdfDimension& dimension = group.dimensions[d];
    const std::string name = base_name(dimension.path);
    const auto has_name = [&](const NetcdfVariable* variable) { return variable->name == name; };
    if (const NetcdfVariable* axis = axis_of(group, d)) {
      table.variables.push_back(placed(*axis, grid));
    } else if (grid.size() > 1 && std::ranges::none_of(data, has_name)) {
      table.variables.push_back({name, "", {static_cast<int>(table.grid.size())}});
    }
    table.grid.push_back(dimension.length);
    extents += (extents.empty() ? "" : " x ") + printable(name) + " (" +
               std::to_string(dimension.length) + ")";
  }
  if (grid.size() > 1) table.notes.push_back(input + " has a row for each point of " + extents);
  std::set<std::string> coordinates;
  for (const NetcdfVariable* variable : data) {
    coordinates.insert(variable->coordinates.begin(), variable->coordinates.end());
  }
  for (const NetcdfVariable& variable : group.variables) {
    const bool is_wanted = has(data, &variable) || coordinates.contains(variable.name);
    if (is_wanted && !variable.is_axis && lies_on(variable, grid)) {
      table.variables.push_back(placed(variable, grid));
    }
  }
  return table;
}

}  // namespace

std::optional<Table> find_netcdf_table(const Handle& file, const std::string& group,
                                       const std::vector<std::string>& names,
                                       const std::string& input) {
  const std::string what = "cannot read " + input;
  const NetcdfGroup found = read_netcdf_group(file, group, what);
  Variables data = names.empty() ? data_of(found) : Variables{};
  for (const std::string& name : names) {
    const auto named =
        std::ranges::find(found.variables, member_path(group, name), &NetcdfVariable::path);
    if (named == found.variables.end()) return {};
    data.push_back(&*named);
  }
  const std::vector<int> grid = data.empty() ? std::vector<int>{} : widest_grid(found, data);
  if (grid.empty()) return {};
  if (names.size() == 1 && is_matrix(found, *data[0])) {
    return Table{.grid = {found.dimensions[grid[0]].length},
                 .variables = {{"", data[0]->path, {0, Variable::across}}},
                 .is_netcdf = true};
  }
  require_one_grid(found, data, grid, input, file_of(file, what) + ":" + member_path(group, ""));
  return grid_table(found, data, grid, input);
}

}  // namespace shoal::io::hdf5
