#pragma once

#include <hdf5.h>

#include <concepts>
#include <mutex>
#include <string>
#include <utility>

namespace shoal::io::hdf5 {

/// Hold one around every use of HDF5. Most builds of HDF5 are not thread-safe, and a TableReader
/// calls it from threads of its own. It also keeps HDF5 from printing its error stack. Locks nest.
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

/// Throws IoError("`what`: HDF5's own reason").
[[noreturn]] void fail(const std::string& what);

/// Passes on the result of an HDF5 call, unless it is negative.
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

  /// Closing flushes, so whoever wrote closes by this call: the destructor cannot report failure.
  void close(const std::string& what);

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// Opens a file to read, without the file lock that Lustre and Cray DVS refuse.
[[nodiscard]] Handle open_file(const std::string& path);

/// Creates or empties a file, as a rule at an OutputFile's working_path(). The root group keeps
/// its members in order of creation. `what` leads the message of a failure.
[[nodiscard]] Handle create_file(const std::string& path, const std::string& what);

}  // namespace shoal::io::hdf5
