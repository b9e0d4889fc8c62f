#pragma once

#include <deque>
#include <shoal/row_rules.hpp>

#include "fresh_rows.hpp"
#include "guard_replay.hpp"

namespace shoal::io {

/// Says why the rows of a source ended early.
struct SourceFailure {
  enum class Cause : std::uint8_t {
    error,
    reversed,  ///< the times run backwards
    signal
  };

  std::string message;
  Cause cause = Cause::error;
};

/// The rows of one reader that a stream should take. It filters the times of the fresh rows, and
/// counts those that it has handed out. Ranks that share the reading each have one, and these all
/// come to the same counts.
class GuardedInput {
 public:
  /// `cached` holds the rows that `reader` has delivered already.
  GuardedInput(CheckedReader& reader, RowCache cached, const SourceStart& start);

  /// Returns the next rows, which are valid until the next call. There may be none, so that the
  /// caller never waits long. It returns null at the end, and after a failure or an interruption.
  /// The last rows stay pending if later ones could change what becomes of them.
  [[nodiscard]] Chunk* next();
  /// Returns the rank that owns those rows, if there will be some.
  [[nodiscard]] std::optional<int> next_owner();
  /// Has next() go on with the pending rows, as the last that there will be.
  void release_pending();

  /// Reads until that many rows are held, and returns the time up to which they reach, or infinity
  /// if they are all that is left. Inputs that advance together use it and next_until(), not
  /// next(), and leave no rows pending.
  [[nodiscard]] double read_ahead(std::int64_t rows);
  /// Returns the next of those rows that arrive by that time, or null.
  [[nodiscard]] const Chunk* next_until(double time);
  [[nodiscard]] bool is_spent() const { return ended_ && held_.empty(); }

  [[nodiscard]] const std::optional<SourceFailure>& failure() const { return failure_; }
  /// These two cover the rows that were handed out, in this run and in earlier ones.
  [[nodiscard]] InputRecord record() const;
  [[nodiscard]] SourcePosition position() const;

 private:
  void read();
  void end(std::optional<SourceFailure> failure);
  /// Forgets the held rows that a later run can read again.
  void drop_held();
  [[nodiscard]] bool is_last() const { return ended_ && !keeps_pending_; }
  [[nodiscard]] bool stays_pending(const Chunk& chunk) const;
  [[nodiscard]] double judge_held();
  void hand_out(double until);
  [[nodiscard]] std::vector<double> times_ahead() const;
  /// Judges the times of `out_` up to one that is past `until`, or whose verdict must wait or ends
  /// the run.
  [[nodiscard]] TimeFilter::Outcome judge(double until);

  CheckedReader* reader_;
  FreshRows rows_;
  TimeColumn time_;
  Diagnostics diagnostics_;
  TimeFilter filter_;
  std::int64_t handed_out_ = 0;

  /// These rows are read and not handed out, since a time may need later ones to be judged.
  std::deque<Chunk> held_;
  std::optional<GuardReplay> replay_;  ///< during the first read_ahead()
  std::optional<double> horizon_;      ///< the last answer of read_ahead()
  double waiting_time_ = -INFINITY;    ///< of the last row that next_until() held back
  double undecided_since_ = 0;         ///< the reader's seconds when a row was last judged
  bool wants_more_ = false;
  bool ended_ = false;
  bool keeps_pending_ = true;
  std::optional<SourceFailure> failure_;
  Chunk out_;
  Chunk spare_;  ///< its storage goes back to the reader
};

}  // namespace shoal::io
