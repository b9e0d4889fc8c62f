// Decides whether the ranks can each read their own blocks of the inputs, and keeps their chunks
// consistent when they do.

#include <algorithm>
#include <shoal/errors.hpp>
#include <shoal/io/read_split.hpp>

#include <shoal/io/messages.hpp>
#include "read/byte_stream.hpp"
#include "read/inputs.hpp"
#include "read/turns.hpp"

namespace shoal::io {
namespace {

/// The size of an input that can be read at any offset, and a hash of its first bytes.
struct FileIdentity {
  std::int64_t bytes = -1;
  std::size_t head = 0;
};

FileIdentity identify(const std::string& name) try {
  constexpr std::size_t head_bytes = 4096;
  const InputFile file = locate(name);
  if (!file.repeatable) return {};
  const std::atomic<bool> stop = false;
  ByteStream stream(file.path, stop);
  if (!stream.length()) return {};
  return {file.bytes, std::hash<std::string_view>()(stream.peek(head_bytes))};
} catch (const Error&) {
  return {};  // if rank 0 meets the same error, it reports it when it reads
}

}  // namespace

std::optional<ReadSplit> plan_split(const std::vector<std::string>& inputs,
                                    const HostCommunicator& ranks, std::int64_t share_rows) {
  std::vector<FileIdentity> identities(inputs.size());
  std::ranges::transform(inputs, identities.begin(), identify);
  const std::vector<FileIdentity> first = ranks.list_of(0, identities);
  ReadSplit split{ranks, share_rows};
  detail::together(ranks, [&] {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      split.bytes.push_back(identities[i].bytes);
      if (std::min(identities[i].bytes, first[i].bytes) < 0 || identities[i].head == first[i].head)
        continue;
      throw DataError(printable(inputs[i]) + " is another file on rank " +
                      std::to_string(ranks.rank()) +
                      " than on rank 0; give each rank's own file a name of its own");
    }
  });
  const std::vector<std::int64_t> own = split.bytes;
  ranks.min(split.bytes);
  // A file that is still growing may end in mid-row for one rank, and not for another.
  const bool settled = split.bytes == own && std::ranges::count(own, -1) == 0;
  return ranks.min_of(settled) ? std::optional(split) : std::nullopt;
}

void share_outline(const HostCommunicator& ranks, Chunk& chunk) {
  if (ranks.alone()) return;
  const bool owns = chunk.owner == ranks.rank();
  detail::Message own;
  if (owns) write_outline(chunk, own);
  detail::Message sent(ranks.list_of(chunk.owner, own.bytes()));
  if (!owns) chunk = read_outline(sent);
}

Chunk split_off(const HostCommunicator& ranks, Chunk& chunk, std::int64_t count) {
  if (count == chunk.input_rows) return {.input = chunk.input, .owner = chunk.owner};
  Chunk tail = chunk.owner == ranks.rank() ? chunk.split_off(count) : Chunk{.owner = chunk.owner};
  share_outline(ranks, chunk);
  share_outline(ranks, tail);
  return tail;
}

}  // namespace shoal::io
