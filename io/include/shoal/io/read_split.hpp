#pragma once

#include <optional>
#include <shoal/host_communicator.hpp>
#include <shoal/io/chunk.hpp>
#include <string>

namespace shoal::io {

/// Ranks that read the same files together. Each reads and decodes every size()-th block, and
/// every rank is given all chunks in order: those of other owners as outlines.
struct ReadSplit {
  HostCommunicator ranks;
  /// Blocks are cut so that a run of this many rows for each rank is spread evenly.
  std::int64_t share_rows = 0;
  std::vector<std::int64_t> bytes;  ///< of each input, which may grow meanwhile
};

/// Nothing unless every input is a plain file, not gzipped, that all ranks see alike. Throws
/// DataError if they see different files under one name.
[[nodiscard]] std::optional<ReadSplit> plan_split(const std::vector<std::string>& inputs,
                                                  const HostCommunicator& ranks,
                                                  std::int64_t share_rows);

/// Brings the other ranks' outline of a chunk level with what its owner has.
void share_outline(const HostCommunicator& ranks, Chunk& chunk);

/// Chunk::split_off, on all ranks.
Chunk split_off(const HostCommunicator& ranks, Chunk& chunk, std::int64_t count);

}  // namespace shoal::io
