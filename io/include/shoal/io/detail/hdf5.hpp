#pragma once

// This header wraps HDF5's C API in a lock, error checks and owning handles.

#include <hdf5.h>

#include <concepts>
#include <mutex>
#include <string>
#include <utility>

namespace shoal::io::hdf5 {

/// A Lock must be held around every use of HDF5. Most builds of HDF5 are not thread-safe, and a
/// TableReader calls it from threads of its own. A Lock also keeps HDF5 from printing its error
/// stack. Locks may be nested.
class Lock {
 public:
  Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock();

 private:
  std::lock_guard<std::recursive_mutex> guard_;
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

/// Throws an IoError whose message is `what`, followed by HDF5's own reason.
[[noreturn]] void fail(const std::string& what);

/// Returns the result of an HDF5 call, or throws IoError if it is negative.
template <std::signed_integral T>
T check(T result, const std::string& what) {
  if (result < 0) fail(what);
  return result;
}

/// Owns an identifier of any kind: file, group, dataset, attribute, type, space or property list.
class Handle {
 public:
  Handle() = default;
  /// Takes the result of the call that made the identifier, and checks it.
  Handle(hid_t id, const std::string& what) : id_(check(id, what)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  [[nodiscard]] hid_t id() const { return id_; }

  /// Closes the handle, and throws if that fails. Closing flushes data, so a writer must call this:
  /// the destructor cannot report a failure.
  void close(const std::string& what);

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// Opens a file to read, without the file lock that Lustre and Cray DVS refuse.
[[nodiscard]] Handle open_file(const std::string& path);

/// Creates or empties a file, usually at an OutputFile's working_path(). The root group keeps its
/// members in order of creation. The message of a failure starts with `what`.
[[nodiscard]] Handle create_file(const std::string& path, const std::string& what);

}  // namespace shoal::io::hdf5
