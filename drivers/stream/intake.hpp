#pragma once

#include <array>
#include <deque>
#include <shoal/io/checkpoint.hpp>

#include "support/input.hpp"
#include "support/row_store.hpp"

namespace shoal::cli {

/// Stands between an input and a stream. It passes over the rows that an earlier run took, screens
/// the times, and keeps the accounts in `record` level with the rows that it has handed out.
class Intake {
 public:
  /// `kept` holds the rows that `input` has delivered already.
  Intake(Input& input, RowStore kept, const std::string& folder, io::Checkpoint& record,
         Console& console);

  /// The next rows, valid until the next call. There may be none, so that the caller never waits
  /// long. It is null at the end, and after a failure or a signal.
  [[nodiscard]] const io::Chunk* next();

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
  void pass_over(io::Chunk& chunk);
  [[noreturn]] void fail_changed(std::size_t input) const;
  [[nodiscard]] std::vector<double> times_ahead() const;
  /// Cuts `out_` where a verdict must wait or ends the run, and skips the rows that the guard
  /// refuses. Returns the digest of its rows as they were read.
  std::uint64_t screen_times();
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
  bool wants_more_ = true;
  bool ended_ = false;
  bool reversed_ = false;
  std::array<bool, 2> reported_{};  ///< a late row, and one far ahead
  std::optional<std::string> failure_;
  io::Chunk out_;
  io::Chunk spare_;  ///< its storage goes back to the reader
};

}  // namespace shoal::cli
