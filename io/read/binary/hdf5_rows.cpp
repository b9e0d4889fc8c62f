#include "read/binary/hdf5_rows.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <shoal/errors.hpp>
#include <span>

#include "read/binary/hdf5_filters.hpp"
#include "read/binary/hdf5_storage.hpp"

namespace shoal::io::hdf5 {
namespace {

hsize_t volume(const Shape& extent) {
  return std::accumulate(extent.begin(), extent.end(), hsize_t{1}, std::multiplies<>());
}

/// One level of a nested copy. Its steps are in bytes.
struct Loop {
  hsize_t count = 0;
  std::size_t from_step = 0;
  std::size_t to_step = 0;
};

void copy_values(std::span<const Loop> loops, std::size_t size, const char* from, char* to) {
  const Loop loop = loops.front();
  const auto repeat = [&](auto copy) {
    for (hsize_t i = 0; i < loop.count; ++i) copy(from + i * loop.from_step, to + i * loop.to_step);
  };
  if (loops.size() > 1) {
    return repeat([&](const char* in, char* out) { copy_values(loops.subspan(1), size, in, out); });
  }
  // A copy of a constant size is one load.
  if (size == 4) return repeat([](const char* in, char* out) { std::memcpy(out, in, 4); });
  if (size == 8) return repeat([](const char* in, char* out) { std::memcpy(out, in, 8); });
  repeat([&](const char* in, char* out) { std::memcpy(out, in, size); });
}

}  // namespace

VariableRows::VariableRows(const Handle& file, Variable variable, Shape grid, std::string what)
    : variable_(std::move(variable)), grid_(std::move(grid)), what_(std::move(what)) {
  if (variable_.path.empty()) {
    shape_ = {grid_[variable_.axes[0]]};
    return;
  }
  dataset_ = {H5Dopen2(file.id(), variable_.path.c_str(), H5P_DEFAULT), what_};
  shape_ = shape_of(dataset_, what_);
  for (std::size_t d = 0; d < shape_.size(); ++d) {
    if (variable_.axes[d] == Variable::across) width_ = shape_[d];
  }
  open_with_cache(file);
}

/// Opens the dataset again, with a cache for the chunks that one step along the grid's first axis
/// meets. With less, every block of rows would inflate the same chunks again.
void VariableRows::open_with_cache(const Handle& file) {
  const Handle creation(H5Dget_create_plist(dataset_.id()), what_);
  const Shape chunk = chunk_of(creation, what_);
  if (chunk.empty() || (grid_.size() == 1 && H5Pget_nfilters(creation.id()) == 0)) return;
  double chunks = 1;
  for (std::size_t d = 0; d < shape_.size(); ++d) {
    if (variable_.axes[d] != 0) chunks *= static_cast<double>(chunks_in(shape_[d], chunk.at(d)));
  }
  const Handle type(H5Dget_type(dataset_.id()), what_);
  const double bytes = chunks * static_cast<double>(volume(chunk) * H5Tget_size(type.id()));
  // HDF5's hash rounds the count of chunks along each dimension up to a power of two.
  const double slots = chunks * static_cast<double>(hsize_t{2} << (shape_.size() - 1)) + 1;
  constexpr double most_bytes = 1U << 30U;
  constexpr double most_slots = 1'000'003;
  const Handle access(H5Pcreate(H5P_DATASET_ACCESS), what_);
  check(H5Pset_chunk_cache(access.id(), static_cast<std::size_t>(std::min(slots, most_slots)),
                           static_cast<std::size_t>(std::min(bytes, most_bytes)), 1.0),
        what_);
  // A dataset that is still open keeps the cache that it has.
  dataset_.close(what_);
  dataset_ = {H5Dopen2(file.id(), variable_.path.c_str(), access.id()), what_};
}

std::size_t VariableRows::axis_of(std::size_t dimension) const {
  const int axis = variable_.axes[dimension];
  return axis == Variable::across ? grid_.size() : axis;
}

bool VariableRows::is_short() const {
  for (std::size_t d = 0; d < shape_.size(); ++d) {
    if (axis_of(d) < grid_.size() && shape_[d] < grid_[axis_of(d)]) return true;
  }
  return false;
}

void VariableRows::read(hsize_t first, hsize_t count, hid_t type, std::string_view absent,
                        char* out) const {
  if (grid_.size() == 1 && !shape_.empty() && variable_.axes[0] == 0 && !is_short()) {
    Box rows{Shape(shape_.size()), shape_};
    rows.start[0] = first;
    rows.extent[0] = count;
    return read_stored(rows, type, out);
  }
  // Otherwise the rows are a few boxes of the grid. Each pass takes the largest that comes next.
  while (count > 0) {
    Box box{Shape(grid_.size() + 1, 0), Shape(grid_.size() + 1, 1)};
    box.extent.back() = width_;
    hsize_t rest = first;
    for (std::size_t axis = grid_.size(); axis-- > 0; rest /= grid_[axis]) {
      box.start[axis] = rest % grid_[axis];
    }
    hsize_t rows = 1;
    for (std::size_t axis = grid_.size(); axis-- > 0;) {
      box.extent[axis] = std::min(count / rows, grid_[axis] - box.start[axis]);
      rows *= box.extent[axis];
      if (box.extent[axis] < grid_[axis]) break;
    }
    read_box(box, type, absent, out);
    first += rows;
    count -= rows;
    out += rows * width_ * absent.size();
  }
}

void VariableRows::read_stored(const Box& stored, hid_t type, char* out) const {
  if (variable_.path.empty()) {
    for (hsize_t i = 0; i < stored.extent[0]; ++i) {
      const hsize_t position = stored.start[0] + i;
      std::memcpy(out + i * sizeof position, &position, sizeof position);
    }
    return;
  }
  const Handle space(H5Dget_space(dataset_.id()), what_);
  const int rank = static_cast<int>(shape_.size());
  if (rank > 0) {
    check(H5Sselect_hyperslab(space.id(), H5S_SELECT_SET, stored.start.data(), nullptr,
                              stored.extent.data(), nullptr),
          what_);
  }
  const Handle memory(H5Screate_simple(rank, stored.extent.data(), nullptr), what_);
  try {
    check(H5Dread(dataset_.id(), type, memory.id(), space.id(), H5P_DEFAULT, out), what_);
  } catch (const IoError&) {
    require_filters(dataset_, what_);
    throw;
  }
}

void VariableRows::read_box(const Box& box, hid_t type, std::string_view absent, char* out) const {
  const std::size_t size = absent.size();
  std::vector<Loop> loops(box.extent.size());
  std::size_t step = size;
  for (std::size_t axis = loops.size(); axis-- > 0; step *= box.extent[axis]) {
    loops[axis] = {.count = box.extent[axis], .to_step = step};
  }
  const char* const end = out + step;
  Box stored{shape_, shape_};
  bool in_order = true;
  bool is_cut = false;
  step = size;
  for (std::size_t d = shape_.size(); d-- > 0; step *= stored.extent[d]) {
    const std::size_t axis = axis_of(d);
    stored.start[d] = std::min(box.start[axis], shape_[d]);
    stored.extent[d] = std::min(box.extent[axis], shape_[d] - stored.start[d]);
    loops[axis].count = stored.extent[d];
    loops[axis].from_step = step;
    in_order = in_order && (stored.extent[d] == 1 || step == loops[axis].to_step);
    is_cut = is_cut || stored.extent[d] < box.extent[axis];
  }
  if (in_order && out + step == end) return read_stored(stored, type, out);

  for (char* to = out; is_cut && to != end; to += size) absent.copy(to, size);
  if (step == 0) return;
  std::vector<char> values(step);
  read_stored(stored, type, values.data());
  while (loops.size() > 1 && loops.back().count == 1) loops.pop_back();
  copy_values(loops, size, values.data(), out);
}

}  // namespace shoal::io::hdf5
