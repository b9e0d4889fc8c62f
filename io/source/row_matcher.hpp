#pragma once

#include <map>
#include <shoal/io/chunk.hpp>
#include <shoal/stream_setup.hpp>
#include <unordered_map>

namespace shoal::io {

/// A place in an input: the number of rows before it, and the digest of those that can be read.
struct Place {
  std::int64_t rows = 0;
  std::uint64_t digest = 0;
};

/// Says what an input shows of the rows that one entry of SourcePosition::files stands for.
struct Sighting {
  int entry = 0;
  bool has_same_path = false;
  /// Whether the input begins with exactly those rows, and where they end.
  bool is_prefix = false;
  Place prefix;
  /// The prefix includes this many rows at its end that could not be read, then or now.
  std::int64_t still_skipped = 0;
  /// Whether that holds only if the last of them, an unfinished line, has become a longer one.
  bool line_has_grown = false;
  /// The end of the last telling window of theirs in the input, or 0.
  std::int64_t last_window = 0;
  /// Where the last of those rows is, if it was found.
  Place end;
  /// Whether the path is the same, and one of the first or last of those rows occurs in the input.
  bool shares_rows = false;
};

/// Returns how many of an input's first `rows` rows cannot be those of the sighted entries, since
/// these do not have so many.
[[nodiscard]] std::int64_t unaccounted_rows(const std::vector<TakenFile>& files,
                                            const std::vector<Sighting>& sightings,
                                            std::int64_t rows);

/// Finds the entries of a stream by the hashes of an input's rows, in time that does not grow with
/// their number.
class RowMatcher {
 public:
  /// The arguments are those of a SourcePosition, and the number of columns.
  RowMatcher(std::vector<TakenFile> files, const HostRows& pending, int width);

  [[nodiscard]] const std::vector<TakenFile>& files() const { return files_; }
  /// Starts on an input.
  void begin(const std::string& path, const std::string& object);
  void add(const Chunk& chunk);
  /// Returns what the input has shown so far.
  [[nodiscard]] std::vector<Sighting> sightings() const;
  /// Returns the entries that begin with this row.
  [[nodiscard]] std::vector<int> beginning_with(std::uint64_t hash) const;
  /// Returns the fingerprint of an entry's rows, pending ones included.
  [[nodiscard]] const Fingerprint& with_pending(int entry) const { return prints_[entry]; }

 private:
  enum class Clue : std::uint8_t { digest, digest_but_one, first_row, window, last_window };
  struct Lead {
    Clue clue;
    int entry;
  };

  void index(std::uint64_t key, Clue clue, int entry);
  template <class Use>
  void look_up(std::uint64_t key, const Use& use) const;
  Sighting& sighting(int entry);
  /// Adds the skipped rows up to row `last` to the prefix that they follow.
  void extend(Sighting& seen, std::int64_t last) const;
  void add_row(std::uint64_t hash, std::int64_t number);

  std::vector<TakenFile> files_;
  std::vector<Fingerprint> prints_;
  std::unordered_multimap<std::uint64_t, Lead> leads_;
  std::vector<bool> may_be_key_;  ///< by the key's low bits, so that most rows need no look-up
  std::multimap<std::pair<std::string, std::string>, int> by_path_;

  std::unordered_multimap<std::uint64_t, int> end_rows_;  ///< of the entries with this input's path
  std::map<int, Sighting> sightings_;
  std::vector<int> growing_;     ///< the entries whose unfinished line the next row may be
  std::vector<int> just_ended_;  ///< the entries whose prefix ends with the last readable row
  Fingerprint::Hashes recent_{};
  std::uint64_t window_ = 0;
  std::uint64_t digest_ = 0;
  std::int64_t kept_ = 0;
  std::int64_t rows_ = 0;
};

}  // namespace shoal::io
