#pragma once

#include "row_cache.hpp"
#include "row_matcher.hpp"

namespace shoal::io {

/// Finds out whether a pipe begins with rows that the stream has taken. A pipe cannot be surveyed,
/// so its first rows are held back, and further ones for as long as they may be such.
class PipeReplay {
 public:
  PipeReplay(const SourcePosition& position, int width);

  /// Takes the pipe's next rows, or null at its end, and returns whether the question is settled.
  /// `is_slow` says that its rows should wait no longer than they must. Throws DataError if the
  /// pipe plainly repeats taken rows, but does not show where the new ones begin.
  bool settles(const Chunk* chunk, bool is_slow);

  /// Once it is, these return where the new rows begin, and the entries whose rows end before that.
  [[nodiscard]] Place taken() const { return taken_; }
  [[nodiscard]] const std::vector<Sighting>& repeated() const { return repeated_; }
  /// Tells whether the rows before that place are exactly those of one entry.
  [[nodiscard]] bool is_exact() const;
  /// Returns the rows that were held back, or null after the last. Taken rows may have been dropped
  /// from their beginning.
  [[nodiscard]] Chunk* next_held() { return held_.next(); }
  /// Describes the dropped rows.
  [[nodiscard]] const TakenFile& dropped() const { return dropped_; }

  /// Takes later rows of the pipe. Returns the first entry of which they repeat some, once.
  [[nodiscard]] std::optional<int> watch(const Chunk& chunk);

 private:
  /// Says that the pipe seems to be within the rows of an entry, which end by its row `end`.
  struct Doubt {
    int entry = 0;
    std::int64_t end = 0;
    bool is_telling = false;
  };

  void find_taken(const std::vector<Sighting>& sightings);
  [[nodiscard]] std::optional<Doubt> doubt(const std::vector<Sighting>& sightings) const;
  [[noreturn]] void fail(const std::string& how) const;

  RowMatcher matcher_;
  RowCache held_;
  TakenFile dropped_;
  TakenFile seen_;
  Place taken_;
  std::vector<Sighting> repeated_;
  bool has_warned_ = false;
};

/// Counts the next rows of an input in its entry. It must see them before any is skipped for its
/// time.
void enter_rows(const Chunk& chunk, TakenFile& entry);

}  // namespace shoal::io
