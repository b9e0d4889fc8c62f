#pragma once

#include <shoal/detail/message.hpp>

#include "read/read_ahead.hpp"

namespace shoal::io {

void write_outline(const Chunk& chunk, detail::Message& message);
[[nodiscard]] Chunk read_outline(detail::Message& message);

/// Puts the batches that the ranks have decoded into one sequence. In a round, each rank tells the
/// others the outline of its next batch.
class Turns {
 public:
  Turns(const HostCommunicator& ranks, ReadAhead& ahead)
      : ranks_(ranks), ahead_(&ahead), turn_(ranks.size()) {}

  /// As ReadAhead::next, on all ranks together.
  bool next(ParsedBlock& batch);

 private:
  void begin_round();
  /// Has a slice of text decoded again if its start was guessed wrong, or if a message that the
  /// user will see names one of its lines.
  void settle_slice(int owner, ParsedBlock& batch);

  HostCommunicator ranks_;
  ReadAhead* ahead_;
  int turn_;
  ParsedBlock own_;
  std::vector<double> spare_;
  detail::Message round_;
  Slice following_;  ///< where the next slice begins, and its line
  std::size_t skipped_ = 0;
  bool comment_met_ = false;
};

}  // namespace shoal::io
