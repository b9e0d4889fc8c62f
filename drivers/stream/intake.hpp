#pragma once

#include <array>
#include <cmath>
#include <deque>
#include <shoal/io/checkpoint.hpp>

#include "stream/guard_replay.hpp"
#include "support/input.hpp"
#include "support/row_store.hpp"

namespace shoal::cli {

/// Stands between an input and a stream. It passes over the rows that an earlier run took, screens
/// the times, and keeps the accounts in `record` level with the rows that it has handed out.
/// The ranks that share an input each have an intake, and these keep the same accounts.
class Intake {
 public:
  /// `kept` holds the rows that `input` has delivered already.
  Intake(Input& input, RowStore kept, const std::string& folder, io::Checkpoint& record,
         Console& console);

  /// The next rows, valid until the next call. There may be none, so that the caller never waits
  /// long. It is null at the end, and after a failure or a signal.
  [[nodiscard]] io::Chunk* next();
  /// The owner of those rows, if there will be some.
  [[nodiscard]] std::optional<int> next_owner();

  /// For inputs that advance together, in place of next(). Reads until that many rows are held, and
  /// returns the time up to which they reach: infinity if they are all that is left.
  [[nodiscard]] double read_ahead(std::int64_t rows);
  /// The next of those rows that arrive by that time, or null.
  [[nodiscard]] const io::Chunk* next_until(double time);
  [[nodiscard]] bool is_spent() const { return ended_ && held_.empty(); }

  /// Why the rows ended early.
  [[nodiscard]] const std::optional<std::string>& failure() const { return failure_; }
  /// Whether the failure is that the times run backwards.
  [[nodiscard]] bool reversed() const { return reversed_; }

 private:
  /// What an earlier run took from an input, and this one has yet to pass over.
  struct Arrears {
    std::int64_t rows = 0;
    std::uint64_t digest = 0;
  };

  void read();
  [[nodiscard]] double judge_held();
  void hand_out(double until);
  void pass_over(io::Chunk& chunk);
  [[noreturn]] void fail_changed(std::size_t input) const;
  [[nodiscard]] std::vector<double> times_ahead() const;
  [[nodiscard]] bool is_skipped(TimeGuard::Verdict verdict) const;
  /// Cuts `out_` where a time is past `until`, or its verdict must wait or ends the run, and skips
  /// the rows that the guard refuses. Returns the digest of its rows as they were read.
  std::uint64_t screen_times(double until);
  /// The same for a chunk that one of several ranks owns.
  std::uint64_t screen_shared_times();
  [[nodiscard]] std::string complaint(TimeGuard::Verdict verdict, std::int64_t kept) const;

  Input* input_;
  RowStore kept_;
  std::int64_t kept_rows_;
  io::Checkpoint* record_;
  Console* console_;
  std::vector<int> entries_;  ///< for each input: its place in record_->files, or -1
  std::vector<Arrears> arrears_;
  std::vector<std::int64_t> rows_;  ///< for each input: passed over or handed out
  std::size_t settled_ = 0;         ///< the inputs before this one are read to their ends
  /// Rows that are read and not handed out: a time may need later ones to be judged.
  std::deque<io::Chunk> held_;
  std::optional<GuardReplay> replay_;  ///< during the first read_ahead()
  std::optional<double> horizon_;      ///< what that returns, which only reading changes
  double waiting_time_ = -INFINITY;    ///< of the last row that next_until() held back
  bool wants_more_ = false;
  bool ended_ = false;
  bool reversed_ = false;
  std::array<bool, 2> reported_{};  ///< a late row, and one far ahead
  std::optional<std::string> failure_;
  std::vector<std::string> warnings_;  ///< about `out_`
  io::Chunk out_;
  io::Chunk spare_;  ///< its storage goes back to the reader
};

}  // namespace shoal::cli
