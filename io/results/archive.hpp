#pragma once

// This header writes and reads the named values and arrays of Shoal's own HDF5 files.

#include <cstdint>
#include <optional>
#include <shoal/io/detail/hdf5.hpp>
#include <string>
#include <type_traits>
#include <vector>

namespace shoal::io {

template <class T>
hid_t native_type() {
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::is_same_v<T, bool>) return H5T_NATIVE_HBOOL;
  if constexpr (std::is_same_v<T, int>) return H5T_NATIVE_INT;
  if constexpr (std::is_same_v<T, std::int64_t>) return H5T_NATIVE_INT64;
  if constexpr (std::is_same_v<T, std::uint64_t>) return H5T_NATIVE_UINT64;
  if constexpr (std::is_same_v<T, std::uint8_t>) return H5T_NATIVE_UINT8;
}

// The writer and the reader have the same calls, so that one function can state a file's layout for
// both. A value is stored as an attribute and an array as a dataset, in the group last entered.
// Text has a fixed length, because HDF5 keeps variable-length text without a checksum.

class ArchiveWriter {
 public:
  /// The message of every error starts with `failure`.
  ArchiveWriter(const std::string& path, std::string failure);

  void enter(const char* group);

  template <class T>
  void value(const char* name, const T& number) {
    attribute(name, native_type<T>(), &number);
  }
  template <class T>
  void value(const char* name, const std::optional<T>& number) {
    if (number) value(name, *number);
  }
  void value(const char* name, const std::string& text);

  /// Writes an array. If `rows` is given, it is stored as a matrix with that many rows.
  template <class T>
  void array(const char* name, const std::vector<T>& numbers, std::size_t rows = 0) {
    dataset(name, native_type<T>(), numbers.data(), numbers.size(), rows);
  }
  void array(const char* name, const std::vector<std::string>& texts);

  void close();

 private:
  void attribute(const char* name, hid_t type, const void* data);
  void dataset(const char* name, hid_t type, const void* data, std::size_t size, std::size_t rows);
  [[nodiscard]] hdf5::Handle text_type(std::size_t width) const;
  [[nodiscard]] hdf5::Handle without_times(hid_t property_class) const;

  hdf5::Lock lock_;
  std::string failure_;
  hdf5::Handle file_;
  hdf5::Handle group_;
};

class ArchiveReader {
 public:
  ArchiveReader(const std::string& path, std::string failure);

  void enter(const char* group);
  [[nodiscard]] const std::string& failure() const { return failure_; }
  [[nodiscard]] bool has_value(const char* name) const;

  template <class T>
  void value(const char* name, T& number) {
    hdf5::check(H5Aread(attribute(name).id(), native_type<T>(), &number), failure_);
  }
  template <class T>
  void value(const char* name, std::optional<T>& number) {
    if (has_value(name)) value(name, number.emplace());
  }
  void value(const char* name, std::string& text);

  template <class T>
  void array(const char* name, std::vector<T>& numbers, std::size_t /*rows*/ = 0) {
    const hdf5::Handle data = dataset(name);
    numbers.resize(element_count(data));
    read(data, native_type<T>(), numbers.data());
  }
  void array(const char* name, std::vector<std::string>& texts);

 private:
  [[nodiscard]] hdf5::Handle attribute(const char* name) const;
  [[nodiscard]] hdf5::Handle dataset(const char* name) const;
  [[nodiscard]] std::size_t element_count(const hdf5::Handle& data) const;
  [[nodiscard]] std::size_t text_width(const hdf5::Handle& type) const;
  void read(const hdf5::Handle& data, hid_t type, void* into) const;

  hdf5::Lock lock_;
  std::string failure_;
  hdf5::Handle file_;
  hdf5::Handle group_;
};

}  // namespace shoal::io
