#pragma once

#include <shoal/stream_setup.hpp>

namespace shoal::io {

/// Says what a stream has taken from one file.
struct TakenFile {
  std::string path;    ///< relative to the result folder
  std::string object;  ///< within an HDF5 file
  /// The file's size when it was last opened, and checksums of both ends of those bytes.
  std::int64_t bytes = 0;
  std::int64_t head_crc = 0;
  std::int64_t tail_crc = 0;
  std::int64_t rows = 0;     ///< from its start, skipped ones included
  std::uint64_t digest = 0;  ///< of those rows, as in Chunk
};

/// All that it takes to carry on with a stream, or to answer for a window of it. It is put together
/// when it is saved, from the clusterer and from the source of its rows.
struct Checkpoint {
  ClustererState clusterer;
  std::vector<TakenFile> files;
};

}  // namespace shoal::io
