#pragma once

#include <deque>
#include <shoal/row_rules.hpp>
#include <shoal/stream_setup.hpp>

#include "checked_reader.hpp"
#include "guard_replay.hpp"
#include "row_cache.hpp"

namespace shoal::io {

/// What a source of a stream's rows needs to know besides its inputs.
struct SourceStart {
  std::string folder;  ///< of the result, to which the paths of taken files are relative
  TimeColumn time;
  SourcePosition position;  ///< where an earlier run has left off
  Context context;
};

/// Says why the rows of a source ended early.
struct SourceFailure {
  std::string message;
  bool reversed = false;  ///< whether it is that the times run backwards
};

/// The rows of one reader that a stream should take. It passes over those that an earlier run took,
/// filters the times, and counts the rows that it has handed out. Ranks that share the reading each
/// have one, and these all come to the same counts.
class GuardedInput {
 public:
  /// `cached` holds the rows that `reader` has delivered already.
  GuardedInput(CheckedReader& reader, RowCache cached, const SourceStart& start);

  /// Returns the next rows, which are valid until the next call. There may be none, so that the
  /// caller never waits long. It returns null at the end, and after a failure or an interruption.
  [[nodiscard]] Chunk* next();
  /// Returns the rank that owns those rows, if there will be some.
  [[nodiscard]] std::optional<int> next_owner();

  /// Reads until that many rows are held, and returns the time up to which they reach, or infinity
  /// if they are all that is left. Inputs that advance together use it and next_until(), not
  /// next().
  [[nodiscard]] double read_ahead(std::int64_t rows);
  /// Returns the next of those rows that arrive by that time, or null.
  [[nodiscard]] const Chunk* next_until(double time);
  [[nodiscard]] bool is_spent() const { return ended_ && held_.empty(); }

  [[nodiscard]] std::optional<SourceFailure> failure() const;
  /// These two cover the rows that were handed out, in this run and in earlier ones.
  [[nodiscard]] InputRecord record() const;
  [[nodiscard]] const std::vector<TakenFile>& files() const { return files_; }

 private:
  /// The rows at the start of a file that an earlier run took, and this one has yet to pass over.
  struct TakenPrefix {
    std::int64_t rows = 0;
    std::uint64_t digest = 0;
  };

  void read();
  [[nodiscard]] double judge_held();
  void hand_out(double until);
  void pass_over(Chunk& chunk);
  [[noreturn]] void fail_changed(std::size_t input) const;
  [[nodiscard]] std::vector<double> times_ahead() const;
  /// Cuts `out_` where a time is past `until`, or where its verdict must wait or ends the run, and
  /// skips the rows that the filter refuses. Returns the digest of its rows as they were read.
  std::uint64_t filter_times(double until);
  /// Does the same for a chunk that one of several ranks owns.
  std::uint64_t filter_shared_times();

  CheckedReader* reader_;
  RowCache cached_;
  std::int64_t cached_rows_;
  TimeColumn time_;
  Diagnostics diagnostics_;
  InputRecord record_;  ///< without its guard, which is in `filter_`
  TimeFilter filter_;
  std::vector<TakenFile> files_;
  std::vector<int> entries_;  ///< for each input: its place in files_, or -1 for a pipe
  std::vector<TakenPrefix> prefixes_;
  std::vector<std::int64_t> rows_;  ///< for each input: passed over or handed out
  std::size_t finished_ = 0;        ///< the inputs before this one are read to their ends
  /// These rows are read and not handed out, since a time may need later ones to be judged.
  std::deque<Chunk> held_;
  std::optional<GuardReplay> replay_;  ///< during the first read_ahead()
  std::optional<double> horizon_;      ///< the last answer of read_ahead()
  double waiting_time_ = -INFINITY;    ///< of the last row that next_until() held back
  bool wants_more_ = false;
  bool ended_ = false;
  bool reversed_ = false;
  std::optional<std::string> failure_;
  std::vector<std::string> warnings_;  ///< about `out_`
  Chunk out_;
  Chunk spare_;  ///< its storage goes back to the reader
};

}  // namespace shoal::io
