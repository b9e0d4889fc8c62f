#pragma once

#include <optional>
#include <shoal/host_communicator.hpp>
#include <shoal/io/chunk.hpp>
#include <string>

namespace shoal::io {

/// Describes how several ranks read the same files together. The ranks take turns to read and
/// decode blocks. Every rank is given all chunks in order, but gets those of other ranks only as
/// outlines (see Chunk::owner).
struct ReadSplit {
  HostCommunicator ranks;
  /// Blocks are cut so that the work is spread evenly over a stretch of input that holds this many
  /// rows for each rank.
  std::int64_t share_rows = 0;
  std::vector<std::int64_t> bytes;  ///< the agreed size of each input, which may grow meanwhile
};

/// Returns a split if every input is a plain file, not gzipped, that all ranks see alike. Throws
/// DataError if the ranks see different files under one name.
[[nodiscard]] std::optional<ReadSplit> plan_split(const std::vector<std::string>& inputs,
                                                  const HostCommunicator& ranks,
                                                  std::int64_t share_rows);

/// Sends the owner's current outline of a chunk to the other ranks. All ranks call it together.
void share_outline(const HostCommunicator& ranks, Chunk& chunk);

/// Does Chunk::split_off() on the owner, and updates the other ranks' outlines of both parts. All
/// ranks call it together.
Chunk split_off(const HostCommunicator& ranks, Chunk& chunk, std::int64_t count);

}  // namespace shoal::io
