#include <shoal/errors.hpp>
#include <shoal/io/detail/hdf5.hpp>
#include <string_view>

#include <shoal/io/messages.hpp>

namespace shoal::io::hdf5 {
namespace {

std::recursive_mutex& library_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

/// Returns just the system's error message. HDF5 reports a failed system call with a dump of its
/// file driver's state, which would not help a user.
std::string_view without_driver_state(std::string_view reason) {
  constexpr std::string_view lead = "error message = '";
  const auto start = reason.find(lead);
  if (start == std::string_view::npos) return reason;
  reason.remove_prefix(start + lead.size());
  return reason.substr(0, reason.find('\''));
}

Handle access_without_locking(const std::string& what) {
  Handle access(H5Pcreate(H5P_FILE_ACCESS), what);
  check(H5Pset_file_locking(access.id(), false, true), what);
  return access;
}

}  // namespace

Lock::Lock() : guard_(library_mutex()) {
  // After a failed close, HDF5's exit handler would close the same file again, and crash.
  [[maybe_unused]] static const herr_t once = H5dont_atexit();
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Lock::~Lock() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

void fail(const std::string& what) {
  std::string reason = "HDF5 gave no reason";
  const H5E_walk2_t keep_deepest = [](unsigned depth, const H5E_error2_t* error, void* out) {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(out) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_deepest, &reason);
  throw IoError(what + ": " + printable(without_driver_state(reason)));
}

Handle::~Handle() {
  if (id_ < 0) return;
  const Lock lock;
  H5Idec_ref(id_);
}

void Handle::close(const std::string& what) {
  const Lock lock;
  check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)), what);
}

Handle open_file(const std::string& path) {
  const Lock lock;
  const std::string what = "cannot open " + printable(path);
  const Handle access = access_without_locking(what);
  // Rows are read in long runs, so HDF5's sieve buffer would only add a copy.
  check(H5Pset_sieve_buf_size(access.id(), 0), what);
  return {H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.id()), what};
}

Handle create_file(const std::string& path, const std::string& what) {
  const Lock lock;
  const Handle creation(H5Pcreate(H5P_FILE_CREATE), what);
  check(H5Pset_link_creation_order(creation.id(), H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED),
        what);
  // Without time stamps, the same content gives the same bytes.
  check(H5Pset_obj_track_times(creation.id(), false), what);
  const Handle access = access_without_locking(what);
  // From this version of the format on, all of a file's own structure has checksums.
  check(H5Pset_libver_bounds(access.id(), H5F_LIBVER_V110, H5F_LIBVER_V110), what);
  return {H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation.id(), access.id()), what};
}

}  // namespace shoal::io::hdf5
