#include "pipe_replay.hpp"

#include <algorithm>
#include <shoal/errors.hpp>
#include <shoal/text.hpp>

namespace shoal::io {
namespace {

/// First rows that repeat each other may agree by chance, so they are believed only if they go on
/// agreeing to the end of an entry of at most this many.
constexpr std::int64_t most_doubtful_rows = 65'536;
constexpr std::size_t most_held_bytes = 16 << 20;

}  // namespace

PipeReplay::PipeReplay(const SourcePosition& position, int width)
    : matcher_(position.files, position.pending, width), held_(width) {
  matcher_.begin("-", "");
}

bool PipeReplay::settles(const Chunk* chunk) {
  if (chunk != nullptr) {
    matcher_.add(*chunk);
    seen_.append(chunk->fingerprint());
    held_.append(*chunk);
  }
  if (seen_.rows == 0) return chunk == nullptr;

  for (const Sighting& seen : matcher_.sightings()) {
    if (seen.is_prefix && (!match_ || seen.prefix.rows >= match_->prefix.rows)) match_ = seen;
  }
  const bool is_telling = Fingerprint::is_telling(seen_.first_rows());
  std::int64_t longest = 0;
  for (const int entry : matcher_.beginning_with(seen_.head[0])) {
    const Fingerprint& print = matcher_.with_pending(entry);
    const auto shared = std::min(print.first_rows().size(), seen_.first_rows().size());
    const bool agrees =
        std::ranges::equal(print.first_rows().first(shared), seen_.first_rows().first(shared));
    if (agrees &&
        (Fingerprint::is_telling(print.first_rows()) || print.rows <= most_doubtful_rows)) {
      longest = std::max(longest, print.rows);
    }
  }
  if (chunk != nullptr && seen_.rows < longest) {
    while (is_telling && held_.bytes() > most_held_bytes) enter_rows(*held_.next(), dropped_);
    return false;
  }
  const bool is_explained = match_ && match_->prefix.rows >= dropped_.rows &&
                            matcher_.with_pending(match_->entry).rows >= longest;
  if (is_explained || !is_telling || longest < std::int64_t{Fingerprint::window}) return true;
  throw DataError("the pipe begins like " + counted(longest, "row") +
                  " that the stream has taken, but " +
                  (seen_.rows < longest ? "ends before their last" : "differs within them") +
                  ", so none of the " + counted(seen_.rows, "row") +
                  " that it gave was added; --overlap take adds them all as new ones");
}

std::optional<int> PipeReplay::watch(const Chunk& chunk) {
  if (has_warned_) return {};
  matcher_.add(chunk);
  for (const Sighting& seen : matcher_.sightings()) {
    has_warned_ = !seen.is_prefix && seen.last_window > (match_ ? match_->prefix.rows : 0);
    if (has_warned_) return seen.entry;
  }
  return {};
}

void enter_rows(const Chunk& chunk, TakenFile& entry) {
  if (chunk.input_rows == 0) return;
  entry.rows += chunk.input_rows;
  entry.print.append(chunk.fingerprint());
  entry.skipped_at_end = chunk.rows() == 0
                             ? entry.skipped_at_end + chunk.input_rows
                             : chunk.input_rows - 1 - chunk.position(chunk.rows() - 1);
  entry.ends_in_line = chunk.ends_in_line && entry.skipped_at_end == 0;
}

}  // namespace shoal::io
