#pragma once

#include <memory>

#include "read/byte_stream.hpp"
#include "read/decoder.hpp"

namespace shoal::io {

/// Throws DataError, with a command that converts the input, if it has a common format that would
/// otherwise fail as garbled text.
void refuse_other_formats(ByteStream& stream, const InputFile& input, const ReadOptions& options);

// Each of these opens an input of one format, and returns null if the input has no rows.

/// Opens delimited text, ARFF or a log of Zeek. `reopen` is empty for a pipe.
std::unique_ptr<Decoder> open_text(std::unique_ptr<ByteStream> stream, const ReadOptions& options,
                                   Reopen reopen);
std::unique_ptr<Decoder> open_npy(std::unique_ptr<ByteStream> stream, const ReadOptions& options);
/// Tells whether a plain file is HDF5, whose signature may lie behind a user block.
[[nodiscard]] bool is_hdf5(const ByteStream& file);
/// Opens HDF5. `object` is the path of a dataset or a group within the file.
std::unique_ptr<Decoder> open_hdf5(const std::string& path, const std::string& object,
                                   const ReadOptions& options);

}  // namespace shoal::io
