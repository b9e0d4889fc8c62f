#include "read/binary/hdf5_storage.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <shoal/errors.hpp>
#include <shoal/text.hpp>

#include "read/binary/hdf5_input.hpp"

namespace shoal::io::hdf5 {
namespace {

namespace fs = std::filesystem;

bool is_all_stored(const Handle& file, const std::string& path, int depth, const std::string& what);

hsize_t selected(const Handle& space, const std::string& what) {
  return check(H5Sget_select_npoints(space.id()), what);
}

/// Returns the folders that a variable of the environment lists. "${ORIGIN}" stands for `origin`.
std::vector<fs::path> folders_in(const char* variable, const fs::path& origin) {
  constexpr std::string_view mark = "${ORIGIN}";
  const char* const list = std::getenv(variable);
  std::vector<fs::path> folders;
  for (const std::string& item : split(list != nullptr ? list : "", ':')) {
    folders.emplace_back(item.starts_with(mark) ? origin.native() + item.substr(mark.size())
                                                : item);
  }
  return folders;
}

bool has_all_chunks(const Handle& dataset, const Shape& chunk, const std::string& what) {
  const Shape shape = shape_of(dataset, what);
  double expected = 1;
  for (std::size_t d = 0; d < shape.size(); ++d) {
    expected *= static_cast<double>(chunks_in(shape[d], chunk.at(d)));
  }
  const Handle space(H5Dget_space(dataset.id()), what);
  hsize_t written = 0;
  check(H5Dget_num_chunks(dataset.id(), space.id(), &written), what);
  return static_cast<double>(written) >= expected;
}

/// Throws unless the raw files that hold a dataset are long enough. HDF5 pads them with zeros.
void require_raw_files(const Handle& dataset, const Handle& creation, const std::string& what) {
  const Handle type(H5Dget_type(dataset.id()), what);
  hsize_t left = selected({H5Dget_space(dataset.id()), what}, what) * H5Tget_size(type.id());
  const auto folders =
      folders_in("HDF5_EXTFILE_PREFIX", fs::absolute(file_of(dataset, what)).parent_path());
  const int files = check(H5Pget_external_count(creation.id()), what);
  for (int i = 0; i < files && left > 0; ++i) {
    std::array<char, PATH_MAX> name{};
    off_t offset = 0;
    hsize_t size = 0;
    check(H5Pget_external(creation.id(), i, name.size() - 1, name.data(), &offset, &size), what);
    size = std::min(size, left);
    left -= size;
    std::error_code error;
    const auto length = fs::file_size((folders.empty() ? "" : folders[0]) / name.data(), error);
    if (error || length < offset + size) {
      throw DataError(what + ": its raw file " + printable(name.data()) + " is " +
                      (error ? "missing" : "cut short"));
    }
  }
}

/// Looks for a source file of a virtual dataset, in the order that H5Pset_virtual describes.
std::optional<fs::path> find_source(fs::path name, const fs::path& holder) {
  if (name == ".") return holder;
  std::error_code error;
  if (name.is_absolute()) {
    if (fs::exists(name, error)) return name;
    name = name.filename();
  }
  const fs::path origin = fs::absolute(holder).parent_path();
  std::vector<fs::path> folders = folders_in("HDF5_VDS_PREFIX", origin);
  folders.insert(folders.end(), {origin, "", fs::canonical(holder, error).parent_path()});
  for (const fs::path& folder : folders) {
    if (fs::exists(folder / name, error)) return folder / name;
  }
  return {};
}

/// Fills in the name of a source, in which "%b" is the number of a block and "%%" is "%".
std::string with_block(const std::string& pattern, hsize_t block) {
  std::string name;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '%' && pattern[++i] == 'b') {
      name += std::to_string(block);
    } else {
      name += pattern[i];
    }
  }
  return name;
}

/// A regular selection, which is cut off where it is unlimited.
struct Slab {
  Shape start, stride, count, block;
  hsize_t repeats = 1;  ///< the number of blocks along the unlimited dimension
  bool unlimited = false;
};

std::optional<Slab> slab_of(const Handle& space, const Shape& shape, const std::string& what) {
  if (H5Sget_select_type(space.id()) != H5S_SEL_HYPERSLABS ||
      H5Sis_regular_hyperslab(space.id()) <= 0 ||
      H5Sget_simple_extent_ndims(space.id()) != std::ssize(shape)) {
    return {};
  }
  Slab slab{shape, shape, shape, shape};
  check(H5Sget_regular_hyperslab(space.id(), slab.start.data(), slab.stride.data(),
                                 slab.count.data(), slab.block.data()),
        what);
  for (std::size_t d = 0; d < shape.size(); ++d) {
    const hsize_t room = shape[d] - std::min(slab.start[d], shape[d]);
    slab.unlimited |= slab.count[d] == H5S_UNLIMITED || slab.block[d] == H5S_UNLIMITED;
    if (slab.block[d] == H5S_UNLIMITED) slab.block[d] = room;
    if (slab.count[d] == H5S_UNLIMITED) {
      slab.repeats = slab.count[d] = chunks_in(room, slab.stride[d]);
    }
  }
  return slab;
}

/// Checks the mappings of a virtual dataset against their sources.
class Mappings {
 public:
  Mappings(const Handle& dataset, int depth, const std::string& what)
      : creation_(H5Dget_create_plist(dataset.id()), what),
        shape_(shape_of(dataset, what)),
        file_(H5Iget_file_id(dataset.id()), what),
        holder_(file_of(dataset, what)),
        depth_(depth),
        what_(what) {}

  /// Throws if a source lacks values. Tells whether the mappings cover the whole dataset.
  [[nodiscard]] bool cover_all() const {
    std::size_t count = 0;
    check(H5Pget_virtual_count(creation_.id(), &count), what_);
    const Shape extent = shape_.empty() ? Shape{1} : shape_;
    const Handle bare(H5Screate_simple(static_cast<int>(extent.size()), extent.data(), nullptr),
                      what_);
    check(H5Sselect_hyperslab(bare.id(), H5S_SELECT_SET, Shape(extent.size()).data(), nullptr,
                              extent.data(), nullptr),
          what_);
    for (std::size_t i = 0; i < count; ++i) {
      const Handle target(H5Pget_virtual_vspace(creation_.id(), i), what_);
      const H5S_sel_type kind = H5Sget_select_type(target.id());
      if (kind == H5S_SEL_NONE) continue;
      const std::optional<Slab> slab = slab_of(target, shape_, what_);
      require_sources(i, target, slab.value_or(Slab{}));
      if (selected(bare, what_) == 0) continue;
      check(kind == H5S_SEL_ALL ? H5Sselect_none(bare.id())
            : slab
                ? H5Sselect_hyperslab(bare.id(), H5S_SELECT_NOTB, slab->start.data(),
                                      slab->stride.data(), slab->count.data(), slab->block.data())
                : H5Smodify_select(bare.id(), H5S_SELECT_NOTB, target.id()),
            what_);
    }
    return selected(bare, what_) == 0;
  }

 private:
  /// Opens a source just as HDF5 will, because HDF5 takes one that it cannot open for an empty one.
  [[nodiscard]] Handle open_source(const fs::path& path) const {
    require_no_writer(path);
    const Handle access(H5Fget_access_plist(file_.id()), what_);
    try {
      return {H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.id()),
              what_ + ": cannot open its source " + printable(path.native())};
    } catch (const IoError& error) {
      // Some versions of HDF5 lock a source even though the file that maps it is not locked.
      const std::string message = error.what();
      if (message.find(" lock") == std::string::npos) throw;
      throw IoError(message + "; set HDF5_USE_FILE_LOCKING=FALSE");
    }
  }

  void require_sources(std::size_t mapping, const Handle& target, const Slab& slab) const {
    const auto pattern = [&](auto get) {
      return name_from(
          [&](char* out, std::size_t size) { return get(creation_.id(), mapping, out, size); },
          what_);
    };
    const std::string file = pattern(H5Pget_virtual_filename);
    const std::string object = pattern(H5Pget_virtual_dsetname);
    const bool numbered = with_block(file + object, 0) != with_block(file + object, 1);
    for (hsize_t block = 0; block < (numbered ? slab.repeats : 1); ++block) {
      const std::string name = with_block(file, block);
      const std::string path = with_block(object, block);
      const auto refuse = [&](const char* fault) {
        return DataError(what_ + ": its source " + printable(name == "." ? holder_ : name) + ":" +
                         printable(path) + fault);
      };
      const std::optional<fs::path> found = find_source(name, holder_);
      if (!found) throw refuse(" is missing");
      const Handle source =
          name == "." ? Handle(H5Freopen(file_.id()), what_) : open_source(*found);
      if (H5Oexists_by_name(source.id(), path.c_str(), H5P_DEFAULT) <= 0) {
        throw refuse(" is missing");
      }
      if (!is_all_stored(source, path, depth_ + 1, what_)) {
        throw refuse(" was not all written");
      }
      if (!slab.unlimited && !holds(open_object(source, path, what_), mapping, target)) {
        throw refuse(" is smaller than the part that is mapped");
      }
    }
  }

  [[nodiscard]] bool holds(const Handle& source, std::size_t mapping, const Handle& target) const {
    const Handle wanted(H5Pget_virtual_srcspace(creation_.id(), mapping), what_);
    if (H5Sget_select_type(wanted.id()) == H5S_SEL_ALL) {
      return selected({H5Dget_space(source.id()), what_}, what_) >= selected(target, what_);
    }
    const Shape shape = shape_of(source, what_);
    if (H5Sget_simple_extent_ndims(wanted.id()) != std::ssize(shape)) return false;
    Shape first = shape;
    Shape last = shape;
    check(H5Sget_select_bounds(wanted.id(), first.data(), last.data()), what_);
    return std::ranges::equal(last, shape, std::less<>());
  }

  Handle creation_;
  Shape shape_;
  Handle file_;
  std::string holder_;
  int depth_;
  const std::string& what_;
};

bool is_all_stored(const Handle& file, const std::string& path, int depth,
                   const std::string& what) {
  constexpr int most_depth = 8;
  if (depth > most_depth) throw DataError(what + ": its virtual datasets form a loop");
  // By default, numbered sources end at the first that is missing, although others follow it.
  constexpr hsize_t longest_gap = 100;
  const Handle access(H5Pcreate(H5P_DATASET_ACCESS), what);
  check(H5Pset_virtual_printf_gap(access.id(), longest_gap), what);
  Handle dataset(H5Dopen2(file.id(), path.c_str(), access.id()), what);
  const Shape shape = shape_of(dataset, what);
  const Handle creation(H5Dget_create_plist(dataset.id()), what);
  if (H5Pget_layout(creation.id()) == H5D_VIRTUAL) {
    const bool covered = Mappings(dataset, depth, what).cover_all();
    // Sources that can grow may differ in length, and this view ends with the shortest.
    check(H5Pset_virtual_printf_gap(access.id(), 0), what);
    check(H5Pset_virtual_view(access.id(), H5D_VDS_FIRST_MISSING), what);
    dataset.close(what);
    return covered &&
           shape_of({H5Dopen2(file.id(), path.c_str(), access.id()), what}, what) == shape;
  }
  if (std::ranges::count(shape, 0U) > 0) return true;
  require_raw_files(dataset, creation, what);
  const Shape chunk = chunk_of(creation, what);
  return has_storage(dataset, what) && (chunk.empty() || has_all_chunks(dataset, chunk, what));
}

}  // namespace

bool is_all_stored(const Handle& file, const std::string& path, const std::string& what) {
  return is_all_stored(file, path, 0, what);
}

bool has_storage(const Handle& dataset, const std::string& what) {
  const Handle creation(H5Dget_create_plist(dataset.id()), what);
  return H5Pget_layout(creation.id()) == H5D_VIRTUAL || H5Dget_storage_size(dataset.id()) > 0;
}

Shape chunk_of(const Handle& creation, const std::string& what) {
  if (H5Pget_layout(creation.id()) != H5D_CHUNKED) return {};
  Shape chunk(H5S_MAX_RANK);
  chunk.resize(check(H5Pget_chunk(creation.id(), H5S_MAX_RANK, chunk.data()), what));
  return chunk;
}

}  // namespace shoal::io::hdf5
