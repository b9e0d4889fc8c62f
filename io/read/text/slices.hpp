#pragma once

#include "read/source.hpp"
#include "read/text/sample.hpp"

namespace shoal::io {

/// Reads the whole records that stand for a slice of a plain file of `size` bytes, and says where
/// they lie. Without its line, a slice is taken to start at its first line break, which is wrong
/// only within quotes; the end of the slice before it shows that.
[[nodiscard]] Found read_slice(const ByteStream& file, std::int64_t size, const Scanner& scanner,
                               const Slice& slice, std::string& text);

}  // namespace shoal::io
