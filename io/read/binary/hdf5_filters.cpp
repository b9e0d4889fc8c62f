#include "read/binary/hdf5_filters.hpp"

#include <array>
#include <cstring>
#include <shoal/errors.hpp>
#include <shoal/text.hpp>
#include <span>

namespace shoal::io::hdf5 {
namespace {

constexpr H5Z_filter_t lzf_filter = 32000;

/// Unpacks LZF into `out`, or only measures it if that is null. Returns the unpacked size, or 0 if
/// the data is damaged.
std::size_t unpack_lzf(std::span<const unsigned char> in, unsigned char* out) {
  std::size_t size = 0;
  for (std::size_t at = 0; at < in.size();) {
    // The top three bits of a control byte are 0 for literal bytes, or else the length of a copy.
    const unsigned control = in[at++];
    const std::size_t low = control & 31U;
    std::size_t length = control >> 5U;
    if (length == 0) {
      length = low + 1;
      if (length > in.size() - at) return 0;
      if (out != nullptr) std::memcpy(out + size, &in[at], length);
      at += length;
    } else {
      if (in.size() - at < (length == 7 ? 2U : 1U)) return 0;
      length += 2 + (length == 7 ? in[at++] : 0);
      const std::size_t distance = 256 * low + in[at++] + 1;
      if (distance > size) return 0;
      // A copy may overlap what it writes.
      for (std::size_t i = size; out != nullptr && i < size + length; ++i) {
        out[i] = out[i - distance];
      }
    }
    size += length;
  }
  return size;
}

std::size_t run_lzf(unsigned flags, std::size_t count, const unsigned* settings, std::size_t bytes,
                    std::size_t* capacity, void** buffer) {
  if ((flags & H5Z_FLAG_REVERSE) == 0) return 0;
  const std::span packed(static_cast<const unsigned char*>(*buffer), bytes);
  const std::size_t size = unpack_lzf(packed, nullptr);
  // The third setting is the size of a chunk, all of which HDF5 will read.
  if (size == 0 || (count > 2 && size < settings[2])) return 0;
  void* const unpacked = H5allocate_memory(size, false);
  if (unpacked == nullptr) return 0;
  unpack_lzf(packed, static_cast<unsigned char*>(unpacked));
  H5free_memory(std::exchange(*buffer, unpacked));
  return *capacity = size;
}

}  // namespace

void add_lzf_filter(const std::string& what) {
  if (H5Zfilter_avail(lzf_filter) > 0) return;
  const H5Z_class2_t filter = {.version = H5Z_CLASS_T_VERS,
                               .id = lzf_filter,
                               .encoder_present = 0,
                               .decoder_present = 1,
                               .name = "lzf",
                               .can_apply = nullptr,
                               .set_local = nullptr,
                               .filter = run_lzf};
  check(H5Zregister(&filter), what);
}

void require_filters(const Handle& dataset, const std::string& what) {
  const Handle creation(H5Dget_create_plist(dataset.id()), what);
  const int filters = check(H5Pget_nfilters(creation.id()), what);
  for (int i = 0; i < filters; ++i) {
    std::array<char, 64> label{};
    const H5Z_filter_t filter = check(H5Pget_filter2(creation.id(), i, nullptr, nullptr, nullptr,
                                                     label.size() - 1, label.data(), nullptr),
                                      what);
    if (H5Zfilter_avail(filter) > 0) continue;
    // Many filters follow their name with an address.
    const std::string name(label.data(), std::strcspn(label.data(), ";:("));
    throw DataError(what + ": HDF5 lacks its filter " + std::to_string(filter) +
                    (name.empty() ? "" : " " + excerpt(trimmed(name))) +
                    "; set HDF5_PLUGIN_PATH to the folder of that plugin, which for the common "
                    "ones is done by: pip install hdf5plugin && export HDF5_PLUGIN_PATH=$(python3 "
                    "-c 'import hdf5plugin; print(hdf5plugin.PLUGIN_PATH)')");
  }
}

}  // namespace shoal::io::hdf5
