#include "archive.hpp"

#include <algorithm>
#include <shoal/errors.hpp>

namespace shoal::io {

using hdf5::check;
using hdf5::Handle;

namespace {

std::string without_padding(std::string_view text) {
  return std::string(text.substr(0, text.find_last_not_of('\0') + 1));
}

}  // namespace

ArchiveWriter::ArchiveWriter(const std::string& path, std::string failure)
    : failure_(std::move(failure)), file_(hdf5::create_file(path, failure_)) {
  enter("/");
}

/// Returns creation properties that leave out time stamps, so the same model gives the same bytes.
Handle ArchiveWriter::without_times(hid_t property_class) const {
  Handle creation(H5Pcreate(property_class), failure_);
  check(H5Pset_obj_track_times(creation.id(), false), failure_);
  return creation;
}

Handle ArchiveWriter::text_type(std::size_t width) const {
  Handle type(H5Tcopy(H5T_C_S1), failure_);
  check(H5Tset_size(type.id(), width), failure_);
  check(H5Tset_strpad(type.id(), H5T_STR_NULLPAD), failure_);
  check(H5Tset_cset(type.id(), H5T_CSET_UTF8), failure_);
  return type;
}

void ArchiveWriter::enter(const char* group) {
  if (group == std::string_view("/")) {
    group_ = {H5Gopen2(file_.id(), group, H5P_DEFAULT), failure_};
    return;
  }
  const Handle creation = without_times(H5P_GROUP_CREATE);
  group_ = {H5Gcreate2(file_.id(), group, H5P_DEFAULT, creation.id(), H5P_DEFAULT), failure_};
}

void ArchiveWriter::attribute(const char* name, hid_t type, const void* data) {
  const Handle space(H5Screate(H5S_SCALAR), failure_);
  Handle value(H5Acreate2(group_.id(), name, type, space.id(), H5P_DEFAULT, H5P_DEFAULT), failure_);
  check(H5Awrite(value.id(), type, data), failure_);
  value.close(failure_);
}

void ArchiveWriter::value(const char* name, const std::string& text) {
  attribute(name, text_type(std::max<std::size_t>(text.size(), 1)).id(), text.c_str());
}

void ArchiveWriter::dataset(const char* name, hid_t type, const void* data, std::size_t size,
                            std::size_t rows) {
  std::vector<hsize_t> shape = {size};
  if (rows > 0) shape = {rows, size / rows};
  const auto rank = static_cast<int>(shape.size());
  const Handle space(H5Screate_simple(rank, shape.data(), nullptr), failure_);
  const Handle creation = without_times(H5P_DATASET_CREATE);
  if (size > 0) {
    // HDF5 has checksums only for chunked datasets, and a chunk must stay under 4 GB.
    constexpr hsize_t chunk_bytes = 1U << 24U;
    const hsize_t row_bytes = size / shape.front() * H5Tget_size(type);
    shape.front() = std::clamp<hsize_t>(chunk_bytes / row_bytes, 1, shape.front());
    check(H5Pset_chunk(creation.id(), rank, shape.data()), failure_);
    check(H5Pset_fletcher32(creation.id()), failure_);
  }
  Handle array(
      H5Dcreate2(group_.id(), name, type, space.id(), H5P_DEFAULT, creation.id(), H5P_DEFAULT),
      failure_);
  if (size > 0) check(H5Dwrite(array.id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data), failure_);
  array.close(failure_);
}

void ArchiveWriter::array(const char* name, const std::vector<std::string>& texts) {
  std::size_t width = 1;
  for (const std::string& text : texts) width = std::max(width, text.size());
  std::string padded;
  for (const std::string& text : texts) padded.append(text).append(width - text.size(), '\0');
  dataset(name, text_type(width).id(), padded.data(), texts.size(), 0);
}

void ArchiveWriter::close() {
  group_.close(failure_);
  file_.close(failure_);
}

ArchiveReader::ArchiveReader(const std::string& path, std::string failure)
    : failure_(std::move(failure)), file_(hdf5::open_file(path)) {
  enter("/");
}

void ArchiveReader::enter(const char* group) {
  group_ = {H5Gopen2(file_.id(), group, H5P_DEFAULT), failure_};
}

bool ArchiveReader::has_value(const char* name) const {
  return check(H5Aexists(group_.id(), name), failure_) > 0;
}

Handle ArchiveReader::attribute(const char* name) const {
  Handle value(H5Aopen(group_.id(), name, H5P_DEFAULT), failure_);
  const Handle space(H5Aget_space(value.id()), failure_);
  if (H5Sget_simple_extent_npoints(space.id()) != 1) {
    throw DataError(failure_ + ": " + name + " is not a single value");
  }
  return value;
}

std::size_t ArchiveReader::text_width(const Handle& type) const {
  if (H5Tget_class(type.id()) != H5T_STRING || H5Tis_variable_str(type.id()) != 0) {
    throw DataError(failure_ + ": a name is not text of fixed length");
  }
  return H5Tget_size(type.id());
}

void ArchiveReader::value(const char* name, std::string& text) {
  const Handle value = attribute(name);
  const Handle type(H5Aget_type(value.id()), failure_);
  std::string padded(text_width(type), '\0');
  check(H5Aread(value.id(), type.id(), padded.data()), failure_);
  text = without_padding(padded);
}

Handle ArchiveReader::dataset(const char* name) const {
  return {H5Dopen2(group_.id(), name, H5P_DEFAULT), failure_};
}

std::size_t ArchiveReader::element_count(const Handle& data) const {
  const Handle space(H5Dget_space(data.id()), failure_);
  const Handle type(H5Dget_type(data.id()), failure_);
  const auto count =
      static_cast<hsize_t>(check(H5Sget_simple_extent_npoints(space.id()), failure_));
  hsize_t file_bytes = 0;
  check(H5Fget_filesize(file_.id(), &file_bytes), failure_);
  if (count > file_bytes / std::max<hsize_t>(H5Tget_size(type.id()), 1)) {
    throw DataError(failure_ + ": an array is larger than the file");
  }
  return count;
}

void ArchiveReader::read(const Handle& data, hid_t type, void* into) const {
  check(H5Dread(data.id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, into), failure_);
}

void ArchiveReader::array(const char* name, std::vector<std::string>& texts) {
  const Handle data = dataset(name);
  const Handle type(H5Dget_type(data.id()), failure_);
  const std::size_t width = text_width(type);
  std::string padded(element_count(data) * width, '\0');
  read(data, type.id(), padded.data());
  texts.clear();
  for (std::size_t first = 0; first < padded.size(); first += width) {
    texts.push_back(without_padding(std::string_view(padded).substr(first, width)));
  }
}

}  // namespace shoal::io
