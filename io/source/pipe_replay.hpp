#pragma once

#include "row_cache.hpp"
#include "row_matcher.hpp"

namespace shoal::io {

/// Finds out whether a pipe begins with rows that the stream has taken. A pipe cannot be surveyed,
/// so its rows are held back for as long as they may be such.
class PipeReplay {
 public:
  PipeReplay(const SourcePosition& position, int width);

  /// Takes the pipe's next rows, or null at its end, and returns whether the question is settled.
  /// Throws DataError if the pipe plainly began with taken rows, and then had others.
  bool settles(const Chunk* chunk);

  /// Once it is, this returns the entry whose rows the pipe began with, if any.
  [[nodiscard]] const std::optional<Sighting>& match() const { return match_; }
  /// Returns the rows that were held back, or null after the last. Rows of the match may have been
  /// dropped from their beginning.
  [[nodiscard]] Chunk* next_held() { return held_.next(); }
  /// Describes the dropped rows.
  [[nodiscard]] const TakenFile& dropped() const { return dropped_; }

  /// Takes later rows of the pipe. Returns the first entry of which they repeat some, once.
  [[nodiscard]] std::optional<int> watch(const Chunk& chunk);

 private:
  RowMatcher matcher_;
  RowCache held_;
  TakenFile dropped_;
  Fingerprint seen_;
  std::optional<Sighting> match_;
  bool has_warned_ = false;
};

/// Counts the next rows of an input in its entry. It must see them before any is skipped for its
/// time.
void enter_rows(const Chunk& chunk, TakenFile& entry);

}  // namespace shoal::io
