#pragma once

#include <deque>

#include "checked_reader.hpp"
#include "pipe_replay.hpp"
#include "resume_plan.hpp"

namespace shoal::io {

/// What a source of a stream's rows needs to know besides its inputs.
struct SourceStart {
  TimeColumn time;
  SourcePosition position;       ///< where an earlier run has left off
  std::vector<InputPlan> plans;  ///< for each input that this rank reads
  Overlap overlap = Overlap::refuse;
  Context context;
};

/// The rows of one reader that the stream does not have yet. It passes over those that an earlier
/// run took, puts that run's pending rows first, and keeps the account of each input.
class FreshRows {
 public:
  /// `cached` holds the rows that `reader` has delivered already.
  FreshRows(CheckedReader& reader, RowCache cached, const SourceStart& start);

  /// Returns the next rows, which may be none, or null at the end. `on_passed` is shown the times
  /// of the rows that are passed over. Throws an Error at a bad row, and at an interruption.
  [[nodiscard]] Chunk* next(const std::function<void(std::span<const double>)>& on_passed);

  /// Tells whether a chunk holds an earlier run's pending rows, which cannot be read again.
  [[nodiscard]] bool is_carried(const Chunk& chunk) const { return chunk.input >= inputs_; }
  [[nodiscard]] bool is_last_input(const Chunk& chunk) const { return chunk.input + 1 == inputs_; }
  /// Returns the words that point to a kept row of the next chunk to be counted.
  [[nodiscard]] std::string row_name(const Chunk& chunk, std::int64_t kept) const;

  /// Returns the account of a chunk's input, in which the caller counts what it takes.
  [[nodiscard]] TakenFile& entry_of(const Chunk& chunk);
  /// Returns the counts and the entries. Its pending rows are those that next() has yet to give.
  [[nodiscard]] SourcePosition& position() { return position_; }
  [[nodiscard]] const SourcePosition& position() const { return position_; }
  /// Returns that position with these chunks, which next() has given, among the pending rows. The
  /// ranks that share the reading call it together.
  [[nodiscard]] SourcePosition position_with(const std::vector<const Chunk*>& waiting) const;

 private:
  [[nodiscard]] Chunk* read();
  [[nodiscard]] Chunk* read_or_replay();
  void begin_input(const Chunk& first);
  void end_replay();
  void pass_over(Chunk& chunk, const std::function<void(std::span<const double>)>& on_passed);
  void carry_pending_rows();
  [[noreturn]] void fail_changed(std::size_t input) const;

  CheckedReader* reader_;
  RowCache cached_;
  std::int64_t cached_rows_;
  Diagnostics diagnostics_;
  Overlap overlap_;
  SourcePosition position_;
  std::size_t inputs_;
  /// One for each input, and then one for each entry whose pending rows are carried.
  std::vector<InputPlan> plans_;
  TakenFile passed_;          ///< the rows of the current input so far, while they are passed over
  std::size_t finished_ = 0;  ///< the inputs before this one are read to their ends

  std::optional<PipeReplay> replay_;
  std::optional<std::size_t> replayed_input_;
  double replay_began_ = 0;  ///< the reader's seconds then
  bool is_replay_settled_ = false;
  std::optional<Chunk> after_replay_;  ///< the first chunk of the next input
  std::deque<Chunk> ready_;
  Chunk out_;
  bool ended_ = false;
};

}  // namespace shoal::io
