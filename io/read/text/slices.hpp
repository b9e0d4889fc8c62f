#pragma once

#include "read/decoder.hpp"
#include "read/text/sample.hpp"

namespace shoal::io {

/// Reads the whole records that begin in a slice of a plain file of `size` bytes, and returns where
/// they lie. If the slice's line is not known, its first record is guessed to begin at the first
/// start of a line. That is wrong only within quotes, which Turns detects from where the slice
/// before it ended.
[[nodiscard]] SliceExtent read_slice(const ByteStream& file, std::int64_t size,
                                     const Scanner& scanner, const FileSlice& slice, Block& block);

}  // namespace shoal::io
