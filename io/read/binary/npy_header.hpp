#pragma once

#include <vector>

#include "read/binary/element.hpp"
#include "read/byte_stream.hpp"

namespace shoal::io {

/// Holds the header of a .npy file (numpy.lib.format, versions 1.0 to 3.0).
struct NpyHeader {
  struct Member {
    std::string name;
    Element element;
    std::vector<std::uint64_t> shape;
  };
  std::vector<Member> members;  ///< one without a name, unless the array is structured
  bool structured = false;
  bool fortran_order = false;
  std::vector<std::uint64_t> shape;
  std::size_t bytes = 0;  ///< where the data starts
};

/// Reads the header, and leaves `stream` at the start of the data.
[[nodiscard]] NpyHeader read_npy_header(ByteStream& stream);

}  // namespace shoal::io
