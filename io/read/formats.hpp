#pragma once

#include <memory>

#include "read/byte_stream.hpp"
#include "read/decoder.hpp"

namespace shoal::io {

// Each of these opens an input of one format, and returns null if the input has no rows.

/// Opens delimited text or ARFF.
std::unique_ptr<Decoder> open_text(std::unique_ptr<ByteStream> stream, const ReadOptions& options);
std::unique_ptr<Decoder> open_npy(std::unique_ptr<ByteStream> stream, const ReadOptions& options);
/// Tells whether a plain file is HDF5, whose signature may lie behind a user block.
[[nodiscard]] bool is_hdf5(const ByteStream& file);
/// Opens HDF5. `object` is the path of a dataset or a group within the file.
std::unique_ptr<Decoder> open_hdf5(const std::string& path, const std::string& object,
                                   const ReadOptions& options);

}  // namespace shoal::io
