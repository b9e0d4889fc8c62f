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

bool PipeReplay::settles(const Chunk* chunk, bool is_slow) {
  if (chunk != nullptr) {
    matcher_.add(*chunk);
    enter_rows(*chunk, seen_);
    held_.append(*chunk);
  }
  const std::vector<Sighting> sightings = matcher_.sightings();
  find_taken(sightings);
  const auto has_too_many = [&] { return held_.bytes() > most_held_bytes; };
  const std::optional<Doubt> open = doubt(sightings);
  if (chunk != nullptr && open && seen_.print.rows < open->end) {
    while (open->is_telling && has_too_many()) enter_rows(*held_.next(), dropped_);
    return false;
  }
  if (open && open->is_telling) {
    fail(seen_.print.rows < open->end ? "ends before their last" : "differs within them");
  }
  // A sign of further taken rows may come a little after the end of those that were found.
  while (has_too_many() && dropped_.rows + held_.next_input_rows() <= taken_.rows) {
    enter_rows(*held_.next(), dropped_);
  }
  if (chunk != nullptr && !is_slow && !has_too_many()) return false;
  if (!is_exact() && unaccounted_rows(matcher_.files(), repeated_, taken_.rows) > 0)
    fail("has others among them");
  return true;
}

bool PipeReplay::is_exact() const {
  return std::ranges::any_of(repeated_, [&](const Sighting& seen) {
    return seen.is_prefix && seen.prefix.rows == taken_.rows;
  });
}

void PipeReplay::find_taken(const std::vector<Sighting>& sightings) {
  repeated_.clear();
  for (const Sighting& seen : sightings) {
    if (!seen.is_prefix && seen.end.rows == 0) continue;
    const Place end = seen.is_prefix ? seen.prefix : seen.end;
    if (end.rows > taken_.rows) taken_ = end;
    repeated_.push_back(seen);
  }
}

std::optional<PipeReplay::Doubt> PipeReplay::doubt(const std::vector<Sighting>& sightings) const {
  std::optional<Doubt> longest;
  const auto consider = [&](Doubt found) {
    const bool has_ended = std::ranges::count(repeated_, found.entry, &Sighting::entry) > 0;
    if (!has_ended && (!longest || found.end > longest->end)) longest = found;
  };
  const std::span<const std::uint64_t> first = seen_.print.first_rows();
  for (const int entry : first.empty() ? std::vector<int>() : matcher_.beginning_with(first[0])) {
    const Fingerprint& print = matcher_.with_pending(entry);
    const auto shared = std::min(print.first_rows().size(), first.size());
    if (std::ranges::equal(print.first_rows().first(shared), first.first(shared)) &&
        print.rows > taken_.rows &&
        (Fingerprint::is_telling(print.first_rows()) || print.rows <= most_doubtful_rows)) {
      consider({entry, print.rows + 1, Fingerprint::is_telling(first) && shared == first.size()});
    }
  }
  for (const Sighting& seen : sightings) {
    const Fingerprint& print = matcher_.with_pending(seen.entry);
    if (seen.last_window > taken_.rows && Fingerprint::is_telling(print.last_rows())) {
      consider({seen.entry, seen.last_window + print.rows, true});
    }
  }
  return longest;
}

void PipeReplay::fail(const std::string& how) const {
  throw DataError("the pipe repeats rows that the stream has taken, but " + how +
                  ", so none of the " + counted(seen_.rows, "row") +
                  " that it gave was added; --overlap take adds them all as new ones");
}

std::optional<int> PipeReplay::watch(const Chunk& chunk) {
  if (has_warned_) return {};
  matcher_.add(chunk);
  for (const Sighting& seen : matcher_.sightings()) {
    has_warned_ = seen.last_window > taken_.rows &&
                  std::ranges::count(repeated_, seen.entry, &Sighting::entry) == 0;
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
